"""The kinds of file that Graftwork writes, and the endings that each may have."""

from dataclasses import dataclass
from pathlib import Path

from core.errors import InputError
from core.files import PathLike, is_stream


@dataclass(frozen=True)
class Output:
    noun: str
    endings: tuple[str, ...]

    @property
    def listed(self) -> str:
        *others, last = self.endings
        return f"{', '.join(others)} or {last}" if others else last

    def require(self, path: PathLike) -> None:
        """Refuse a name with any other ending. A device or a pipe, such as /dev/stdout, needs none."""
        given = Path(path)
        stream = not given.suffix and is_stream(given) and not given.is_dir()
        if not stream and given.suffix.lower() not in self.endings:
            raise InputError(f"{self.noun} is written to a file that ends in {self.listed}", source=str(path))


GRAMMAR = Output("a grammar", (".grammar",))
MIXTURE = Output("a mixture", (".json",))
TABLE = Output("a table", (".csv",))
EXERCISE = Output("an exercise", (".exercise",))
