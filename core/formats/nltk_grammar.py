"""String grammars in NLTK's notation, as grammars of paths: each word is an edge."""

import re
from collections.abc import Iterator
from itertools import islice

from core import limits
from core.errors import InputError
from core.formats.empty_rules import without_empty_rules
from core.formats.records import lines_of
from core.formats.string_rules import Production, Symbol, path_rule
from core.grammar.rules import Grammar, Rule

_NAME = r"[\w/](?:[\w/^<>]|-(?!>))*+"
_HEAD = re.compile(rf"\s*+({_NAME})\s*+(?:->|→)")
_START = re.compile(rf"\s*%\s*start\s+({_NAME})\s*(?:#.*)?")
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
    start, productions = None, list[Production]()
    for number, line in _logical_lines(text):
        if directive := _START.fullmatch(line):
            start = directive[1]
        else:
            productions += islice(_productions(line, number), limits.RULES + 1)
        if len(productions) > limits.RULES:
            raise InputError(f"there are more rules than the limit of {limits.RULES:,}", line=number)
    if not productions:
        raise InputError("there are no rules. A rule looks like this: NP -> Det N [0.6] | 'she' [0.4]")
    if len({production.weight is None for production in productions}) > 1:
        bare = next(production for production in productions if production.weight is None)
        raise InputError("this alternative has no probability, but others have", line=bare.line)
    if start is not None:
        if all(production.left != start for production in productions):
            raise InputError(f"the start symbol {start} has no rules")
        productions.sort(key=lambda production: production.left != start)
    if all(production.right for production in productions):
        return Grammar(tuple(map(path_rule, productions))), []
    return _with_empty_rules_removed(productions)


def _with_empty_rules_removed(productions: list[Production]) -> tuple[Grammar, list[str]]:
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
        whole = path_rule(Production(name, (Symbol(start, True),), 1 - empty, 0))
        rules = (Rule(name, (), whole.atoms, weight=1 - empty), Rule(name, (), (), ("a",), empty), *rules)
        notices.append(f"The new start symbol <{name}> makes the empty sentence as a single node.")
    return Grammar(rules), notices


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """A rule goes on after a backslash, and on a line that starts with |."""
    first, parts, continued = 0, list[str](), False
    for number, line in enumerate(map(str.rstrip, lines_of(text)), 1):
        if line and not line.lstrip().startswith("#"):
            if parts and not continued and not line.lstrip().startswith("|"):
                yield first, " ".join(parts)
                parts = []
            first, continued = first if parts else number, line.endswith("\\")
            parts.append(line.removesuffix("\\"))
    if parts:
        yield first, " ".join(parts)


def _productions(line: str, number: int) -> Iterator[Production]:
    head = _HEAD.match(line)
    if head is None:
        raise InputError("a rule starts with a nonterminal and ->", line=number, column=1, text=line)
    right, weight = list[Symbol](), None
    for token in _TOKEN.finditer(line.rstrip(), head.end()):
        kind = str(token.lastgroup)
        text = token[kind]
        cause = None
        if kind == "bar":
            yield Production(head[1], tuple(right), weight, number)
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
        elif kind == "name" or (kind == "word" and len(text) > 2):
            right.append(Symbol(text, True) if kind == "name" else Symbol(text[1:-1], False))
        if len(right) >= limits.RULE_NODES:
            cause = f"this alternative is past the limit of {limits.RULE_NODES - 1} symbols"
        if cause:
            raise InputError(cause, line=number, column=token.start(kind) + 1, text=line)
    yield Production(head[1], tuple(right), weight, number)
