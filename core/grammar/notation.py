"""The text form of a grammar, read and written without loss."""

import re
import unicodedata
from contextlib import suppress

from core import limits
from core.errors import InputError
from core.grammar.distributions import Number, Sizes
from core.grammar.line_reader import DECLARATION, NAME, Declaration, LineReader
from core.grammar.rules import UNKNOWN, Atom, Grammar, Rule

_UNDIRECTED = re.compile(r"\s*undirected\s*(?:#.*)?", re.IGNORECASE)
_ALIGNED_WIDTH = 72


def grammar_from_text(text: str) -> Grammar:
    """Read a grammar in the notation of ``.grammar`` files.

    Parameters
    ----------
    text : str
        An ``InputError`` gives the line and column of its first mistake.

    Returns
    -------
    Grammar

    Examples
    --------
    >>> import core
    >>> paths = core.grammar_from_text('''
    ... <S>(a) -> edge(a, b) <S>(b) [0.25]
    ... <S>(a) ->  # A rule without a weight gets what is left.''')
    >>> paths.weights
    (0.25, 0.75)
    """
    rules: list[Rule] = []
    ranks: dict[str, int] = {}
    seen: dict[str, Atom] = {}
    pending: list[str] = []
    directed = True
    declared: dict[tuple[str, ...], Declaration] = {}
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    for number, line in enumerate(lines[:-1] if lines[-1] == "" else lines, 1):
        if _UNDIRECTED.fullmatch(line):
            directed = False
        elif DECLARATION.match(line):
            declaration = LineReader(line, number, None).declaration()
            if declared.setdefault(key := _subject(declaration), declaration) is not declaration:
                earlier = f"`number` line for {'.'.join(key)}" if key else "`sizes` line"
                raise InputError(f"there is already a {earlier}", line=number, column=1, text=line)
        elif line.strip() and not line.lstrip().startswith("#"):
            if len(rules) == limits.RULES:
                raise InputError(f"there are more rules than the limit of {limits.RULES:,}", line=number)
            rules.append(LineReader(line, number, ranks).rule(tuple(pending), seen))
            pending = []
            continue
        pending.append(line.rstrip())
    sizes = next((each for each in declared.values() if isinstance(each, Sizes)), None)
    numbers = tuple(each for each in declared.values() if isinstance(each, Number))
    grammar = Grammar(tuple(rules), directed, tuple(pending), sizes=sizes, numbers=numbers)
    object.__setattr__(grammar, "source_text", text)
    return grammar


def rule_from_text(line: str) -> Rule:
    """Read one rule on its own, with no check that its nonterminals keep their ranks."""
    return LineReader(line, 1, None).rule((), {})


def declaration_from_text(line: str) -> Declaration | None:
    """Read a ``sizes`` or ``number`` line. Any other line gives None."""
    return LineReader(line, 1, None).declaration() if DECLARATION.match(line) else None


def _subject(declaration: Declaration) -> tuple[str, ...]:
    """A grammar has at most one line on each subject."""
    return declaration.key if isinstance(declaration, Number) else ()


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}" if unicodedata.category(match[0]) == "Cc" else f"\\{match[0]}"


def label_to_text(label: str) -> str:
    return label if re.fullmatch(NAME, label) else '"' + re.sub(r'["\\\x00-\x1f]', _escape, label) + '"'


def atom_to_text(atom: Atom) -> str:
    label = UNKNOWN if atom.unknown else label_to_text(atom.label)
    return f"{f'<{label}>' if atom.nonterminal else label}({', '.join(atom.nodes)})"


def rule_to_text(rule: Rule) -> str:
    """The rule without its weight and comment."""
    left = atom_to_text(Atom(rule.left, rule.external, nonterminal=True))
    return " ".join([left, "->", *map(atom_to_text, rule.atoms), *rule.loose_nodes])


def declaration_to_text(declaration: Declaration, digits: int | None = None) -> str:
    """A ``sizes`` or ``number`` line, at full precision unless ``digits`` is given."""

    def shown(value: float) -> str:
        return repr(float(value)) if digits is None else f"{float(f'{value:.{digits}g}'):.15g}"

    if isinstance(declaration, Sizes):
        plain = [("any", declaration.any)] if declaration.any or not declaration.shares else []
        return " ".join(
            ["sizes", *(f"{size}:{shown(share)}" for size, share in (*declaration.shares, *plain))]
        )
    label = UNKNOWN if declaration.label == UNKNOWN else label_to_text(declaration.label)
    parameters = f"{shown(declaration.mean)}, {shown(declaration.deviation)}"
    return f"number {label}.{label_to_text(declaration.attribute)} {declaration.family}({parameters})"


def declarations(grammar: Grammar) -> list[Declaration]:
    return [*([grammar.sizes] if grammar.sizes else []), *grammar.numbers]


def _with_declarations(lines: list[str], grammar: Grammar) -> list[str]:
    """Each ``sizes`` and ``number`` line keeps its place and its comment, and new ones go at the end."""
    waiting = {_subject(declaration): declaration for declaration in declarations(grammar)}
    kept = []
    for line in lines:
        if not DECLARATION.match(line):
            kept.append(line)
            continue
        with suppress(InputError, KeyError):
            reader = LineReader(line, 1, None)
            written = reader.declaration()
            now = waiting.pop(_subject(written))
            kept.append(
                line if now == written else f"{declaration_to_text(now)}  {reader.token.text}".rstrip()
            )
    return [*kept, *map(declaration_to_text, waiting.values())]


def grammar_to_text(grammar: Grammar) -> str:
    r"""Write a grammar in the notation of ``.grammar`` files.

    Parameters
    ----------
    grammar : Grammar

    Returns
    -------
    str
        It has the comments, and the weights at full precision. An unchanged grammar is as it was read.

    Examples
    --------
    >>> import core
    >>> paths = core.grammar_from_text("<S>(a) -> edge(a, b) <S>(b) [0.25]\n<S>(a) -> [0.75]")
    >>> print(core.grammar_to_text(paths.with_weights([0.1, 0.9])))
    <S>(a) -> edge(a, b) <S>(b) [0.1]
    <S>(a) ->                   [0.9]
    """
    if grammar.source_text is not None:
        return grammar.source_text
    bodies = [rule_to_text(rule) for rule in grammar.rules]
    width = max((len(body) for body in bodies if len(body) <= _ALIGNED_WIDTH), default=0)
    lines: list[str] = []
    for rule, body in zip(grammar.rules, bodies, strict=True):
        line = body if rule.weight is None else f"{body:<{width}} [{float(rule.weight)!r}]"
        lines += [*rule.lines_above, f"{line}  {rule.comment}".rstrip()]
    lines += grammar.lines_below
    if grammar.directed:
        lines = [line for line in lines if not _UNDIRECTED.fullmatch(line)]
    elif not any(map(_UNDIRECTED.fullmatch, lines)):
        lines.insert(len(grammar.rules[0].lines_above), "undirected")
    return "\n".join(_with_declarations(lines, grammar)) + "\n"
