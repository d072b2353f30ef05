"""String grammars in NLTK's notation, as grammars of paths: each word is an edge."""

import re
from collections.abc import Iterator
from itertools import islice

from core import limits
from core.errors import InputError
from core.formats.empty_rules import without_empty_rules
from core.formats.records import lines_of
from core.formats.string_rules import StringRule, Symbol, path_rule
from core.grammar.rules import Grammar, Rule

_NAME = r"[\w/](?:[\w/^<>@$+=]|-(?!>)|\|(?=<))*+"
_HEAD = re.compile(rf"""\s*+(?:((?:''|[^\s\[\]'"])[^\s\[\]]*+)\s++|({_NAME})\s*+)(?:->|→)""")
"""Treebanks and NLTK's transformations make symbols such as PRP$, -LRB-, '' and S|<NP-,>^<VP>."""
_HASH_RULE = re.compile(r"""\s*+#(?:\^<\S*+)? -> ['"]#['"]""")
_START = re.compile(r"\s*%\s*start\s+([^\s#]+)\s*(?:#.*)?")
PRINTED = re.compile(r"\s*+Grammar with \d+ productions \(start state = (\S+)\)")
"""The first line of what ``print(grammar)`` shows, where words are written as Python writes text."""
_PRINTED_WORD = re.compile(r"""\s*+(?P<escaped>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')""")
_SYMBOL = re.compile(r"\s*+(?P<name>\S+)")
_TOKEN = re.compile(
    rf"""\s*+(?:(?P<comment>\#.*) | (?P<word>"[^"]*+"|'[^']*+') | (?P<name>{_NAME}) | (?P<bar>\|)
      | \[\s*+(?P<weight>(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?)\s*+\] | (?P<other>\S))""",
    re.VERBOSE,
)
_MISTAKES = {
    "'\"": "this quote is never closed",
    "‘’“”": "words go in straight quotes: 'like this'",
    "[": "a probability is a number with a point, such as [0.25]; feature grammars are not read",
}


def read_nltk_grammar(text: str) -> tuple[Grammar, list[str]]:
    """The grammar, and notices of what had to change. Each sentence keeps its probability."""
    start, productions = None, list[StringRule]()
    lines, printed = list(_logical_lines(text)), bool(PRINTED.match(text))
    symbols = {head[1] or head[2] for _, line in lines if (head := _HEAD.match(line))}
    for number, line in lines:
        if directive := _START.fullmatch(line) or PRINTED.fullmatch(line):
            start = directive[1]
        else:
            productions += islice(_productions(line, number, symbols, printed), limits.RULES + 1)
        if len(productions) > limits.RULES:
            raise InputError(f"there are more rules than the limit of {limits.RULES:,}", line=number)
    if not productions:
        raise InputError("there are no rules. A rule looks like this: NP -> Det N [0.6] | 'she' [0.4]")
    if start is not None:
        if all(production.left != start for production in productions):
            raise InputError(f"the start symbol {start} has no rules")
        productions.sort(key=lambda production: production.left != start)
    if all(production.right for production in productions):
        return Grammar(tuple(map(path_rule, productions))), []
    return _with_empty_rules_removed(productions)


def _with_empty_rules_removed(productions: list[StringRule]) -> tuple[Grammar, list[str]]:
    written = Grammar(tuple(Rule(each.left, (), weight=each.weight) for each in productions))
    scaled = [each._replace(weight=weight) for each, weight in zip(productions, written.weights, strict=True)]
    kept, empty = without_empty_rules(scaled)
    rules = tuple(map(path_rule, kept))
    notices = [*written.notices, "Empty rules are removed. Every sentence keeps its probability."]
    if empty:
        start = rules[0].left
        name = start + "0"
        while any(name in (each.left, *(symbol.text for symbol in each.right)) for each in productions):
            name += "0"
        whole = path_rule(StringRule(name, (Symbol(start, True),), 1 - empty, 0))
        rules = (Rule(name, (), whole.atoms, weight=1 - empty), Rule(name, (), (), ("a",), empty), *rules)
        notices.append(f"The new start symbol <{name}> makes the empty sentence as a single node.")
    return Grammar(rules), notices


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """A rule goes on after a backslash, and on a line that starts with |."""
    first, parts, continued = 0, list[str](), False
    for number, line in enumerate(map(str.rstrip, lines_of(text)), 1):
        if line and (not line.lstrip().startswith("#") or _HASH_RULE.match(line)):
            if parts and not continued and not line.lstrip().startswith("|"):
                yield first, " ".join(parts)
                parts = []
            first, continued = first if parts else number, line.endswith("\\")
            parts.append(line.removesuffix("\\"))
    if parts:
        yield first, " ".join(parts)


def _tokens(line: str, at: int, symbols: set[str], printed: bool) -> Iterator[re.Match[str]]:
    """Whatever has rules of its own is a nonterminal, however it is spelled."""
    whole = None
    while at < len(line):
        if whole is None or at >= whole.end():
            whole = _SYMBOL.match(line, at)
        is_symbol = whole is not None and whole.start() == at and whole["name"] in symbols
        token = whole if is_symbol else (printed and _PRINTED_WORD.match(line, at)) or _TOKEN.match(line, at)
        if not token:
            return
        yield token
        at = token.end()


def _productions(line: str, number: int, symbols: set[str], printed: bool) -> Iterator[StringRule]:
    head = _HEAD.match(line)
    if head is None:
        raise InputError("a rule starts with a nonterminal and ->", line=number, column=1, text=line)
    left, right, weight = head[1] or head[2], list[Symbol](), None
    for token in _tokens(line.rstrip(), head.end(), symbols, printed):
        kind = str(token.lastgroup)
        text = re.sub(r"""\\([\\'"])""", r"\1", token[kind]) if kind == "escaped" else token[kind]
        cause = None
        if kind == "bar":
            yield StringRule(left, tuple(right), weight, number)
            right, weight = [], None
        elif kind == "other":
            cause = next(
                (why for signs, why in _MISTAKES.items() if text in signs), "put this sign in quotes"
            )
        elif kind != "comment" and weight is not None:
            cause = "expected | or the end of the line after a probability"
        elif kind == "weight":
            weight = float(text)
            cause = "a probability cannot be more than 1" if weight > 1 else None
        elif kind == "name" or (kind in ("word", "escaped") and len(text) > 2):
            right.append(Symbol(text, True) if kind == "name" else Symbol(text[1:-1], False))
        if len(right) >= limits.RULE_NODES:
            cause = f"this alternative is past the limit of {limits.RULE_NODES - 1} symbols"
        if cause:
            raise InputError(cause, line=number, column=token.start(kind) + 1, text=line)
    yield StringRule(left, tuple(right), weight, number)
