"""The one family of errors that is meant for users' eyes."""

from typing import Self

_EXCERPT_WIDTH = 100


class InputError(ValueError):
    """Input that cannot be used, with its cause and, where known, its place.

    Parameters
    ----------
    cause : str
        What is wrong. Every parameter is also an attribute.
    source : str, optional
        The file.
    place : str, optional
        For input without lines, such as "graph 3".
    line, column : int, optional
        Both count from 1.
    text : str, optional
        The offending line. With a column, the message shows it above a caret.

    Examples
    --------
    >>> import core
    >>> try:
    ...     core.grammar_from_text("<S>(a) -> [half]")
    ... except core.InputError as error:
    ...     print(error.line, error.column, error.cause)
    1 11 a weight is a number such as 0.25 or 1e-3
    """

    def __init__(
        self,
        cause: str,
        *,
        source: str | None = None,
        place: str | None = None,
        line: int | None = None,
        column: int | None = None,
        text: str | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.source = source
        self.place = place
        self.line = line
        self.column = column
        self.text = text

    def within(self, source: object) -> Self:
        """Name the file, unless a deeper reader already has."""
        self.source = self.source or str(source)
        return self

    @property
    def location(self) -> str:
        line = self.line and f"line {self.line}"
        column = self.column and f"column {self.column}"
        return ", ".join(part for part in (self.source, self.place, line, column) if part)

    @property
    def sentence(self) -> str:
        """The message as a page shows it: with a capital, unless it starts with a file's name.

        A closing pointer to a command is left off, since pages offer a button instead.
        """
        first, newline, excerpt = str(self).partition("\n")
        first = first.partition("; use `graftwork convert")[0]
        first = first if self.source else first[:1].upper() + first[1:]
        return first + "." * (first[-1:] not in ".?!") + newline + excerpt

    def __str__(self) -> str:
        message = f"{self.location}: {self.cause}" if self.location else self.cause
        if self.text is None or self.column is None:
            return message
        start = max(0, self.column - _EXCERPT_WIDTH // 2) if len(self.text) > _EXCERPT_WIDTH else 0
        excerpt = self.text[start : start + _EXCERPT_WIDTH].replace("\t", " ")
        return f"{message}\n  {excerpt}\n  {' ' * (self.column - 1 - start)}^"


class DirectionMismatch(InputError):
    """Directed data met an undirected model, or the reverse."""


class MultigraphMismatch(InputError):
    """Loops or parallel edges met a model of simple graphs."""
