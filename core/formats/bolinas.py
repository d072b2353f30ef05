"""Grammars and graphs in the notation of the Bolinas toolkit (Andreas, Bauer, Chiang and others)."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import networkx as nx

from core import limits
from core.errors import InputError
from core.formats.records import Item, attempt, check_size, lines_of
from core.grammar.rules import Atom, Grammar, Rule
from core.graphs.hypergraph import PLAIN_EDGE, Edge, Hypergraph

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf'[()]|(?:{_QUOTED}|[^\s()"])++|"')
_NODE = re.compile(rf'(?:(?P<id>[^."*,]*+)\.)?(?P<label>{_QUOTED}|[^"*,]*+)(?:\*(?P<external>\d{{0,6}}))?')


def _split(text: str, sign: str) -> tuple[str, str | None]:
    """What stands before and after the first ``sign`` outside quotes."""
    for match in re.finditer(f"{_QUOTED}|{re.escape(sign)}", text):
        if match[0] == sign:
            return text[: match.start()], text[match.end() :]
    return text, None


@dataclass
class _Bracket:
    head: int | None = None
    tails: list[int] | None = None


@dataclass
class _Fragment:
    """A graph as written. Nodes are numbered from the root, 0, and an edge lists its head first."""

    size: int = 0
    named: dict[str, int] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    marks: dict[int, int | None] = field(default_factory=dict)
    edges: list[tuple[str, list[int]]] = field(default_factory=list)

    def node(self, token: str) -> int:
        match = _NODE.fullmatch(token)
        if match is None:
            raise InputError(f"{token[:40]!r} is not a node; a node is written id.label, or . alone")
        node = self.named.setdefault(match["id"], self.size) if match["id"] else self.size
        self.size = max(self.size, node + 1)
        check_size(self.size, len(self.edges))
        if label := match["label"]:
            self.labels[node] = re.sub(r"\\(.)", r"\1", label[1:-1]) if label[0] == '"' else label
        if match["external"] is not None:
            self.marks.setdefault(node, int(match["external"]) if match["external"] else None)
        return node

    def attach(self, bracket: _Bracket, node: int) -> None:
        if bracket.head is None:
            bracket.head = node
        else:
            (bracket.tails or self.edge(bracket, "")).append(node)

    def edge(self, bracket: _Bracket, label: str) -> list[int]:
        bracket.head = self.node(".") if bracket.head is None else bracket.head
        bracket.tails = [bracket.head]
        self.edges.append((label or PLAIN_EDGE, bracket.tails))
        return bracket.tails

    def external(self) -> list[int]:
        """The root, then the starred nodes by their numbers, or else as written."""
        marks = {node: mark for node, mark in self.marks.items() if node != 0}
        numbers = {mark for mark in marks.values() if mark is not None}
        if numbers and len(numbers) < len(marks):
            raise InputError("give every starred node a number of its own, or none of them a number")
        return [0, *sorted(marks, key=lambda node: marks[node] or 0)]


def _fragment(text: str) -> _Fragment:
    fragment, stack = _Fragment(), [_Bracket()]
    for match in _TOKEN.finditer(text):
        token = match[0]
        if len(stack) == 1 and (stack[0].head is not None or token == ")" or token[0] == ":"):
            raise InputError(f"{token[:40]!r} stands outside the graph's brackets")
        if token == "(":
            stack.append(_Bracket())
            if len(stack) > limits.NESTING:
                raise InputError(f"brackets are nested deeper than the limit of {limits.NESTING} levels")
        elif token == ")":
            if (head := stack.pop().head) is None:
                raise InputError("a pair of brackets holds no node")
            fragment.attach(stack[-1], head)
        elif token[0] == ":":
            fragment.edge(stack[-1], token[1:])
        else:
            fragment.attach(stack[-1], fragment.node(token))
    if len(stack) > 1 or not fragment.size:
        raise InputError("a bracket is never closed" if len(stack) > 1 else "the right side is empty")
    return fragment


def read_bolinas_graphs(text: str) -> Iterator[Item]:
    """One graph a line."""
    for number, line in enumerate(lines_of(text), 1):
        if content := _split(line, "#")[0].strip():
            yield attempt(_graph, content, line=number)


def _graph(text: str) -> nx.Graph:
    if not text.startswith("("):
        raise InputError("a graph in Bolinas's notation starts with a bracket")
    fragment = _fragment(text)
    edges = [Edge(label, (node,)) for node, label in fragment.labels.items()]
    edges += [Edge(label, tuple(nodes)) for label, nodes in fragment.edges]
    return Hypergraph(fragment.size, tuple(edges), directed=True).to_networkx()


def read_bolinas_grammar(text: str) -> tuple[Grammar, list[str]]:
    """The grammar, and notices of what had to change."""
    notices: list[str] = []
    rules, weights = [], []
    for line, statement, weight in _statements(text):
        try:
            rules.append(_rule(statement, notices))
            weights.append(_weight(weight))
        except InputError as error:
            error.line = line
            raise
        if len(rules) > limits.RULES:
            break
    if any(weight is not None and weight < 0 for weight in weights):
        if any(weight and weight > 0 for weight in weights):
            raise InputError("some weights are negative and some positive; give all as probabilities")
        notices.append("The weights are negative, so they are read as natural logarithms.")
        weights = [math.exp(weight or 0) for weight in weights]
    elif any(weight is not None for weight in weights):
        weights = [1.0 if weight is None else weight for weight in weights]
    rules = [replace(rule, weight=weight) for rule, weight in zip(rules, weights, strict=True)]
    return Grammar(_one_rank_each(rules, notices)), list(dict.fromkeys(notices))


def _statements(text: str) -> Iterator[tuple[int, str, str]]:
    """Each rule's first line, its text up to the semicolon, and what follows that on the line."""
    first, pending = 0, []
    for number, line in enumerate(lines_of(text), 1):
        content, weight = _split(_split(line, "#")[0], ";")
        if content.strip() or weight is not None:
            first = first or number
            pending.append(content)
        if weight is not None:
            yield first, " ".join(pending), weight.strip()
            first, pending = 0, []
    if pending:
        raise InputError("this rule does not end in a semicolon", line=first)


def _weight(text: str) -> float | None:
    try:
        if not text or math.isfinite(float(text)):
            return float(text) if text else None
    except ValueError:
        pass
    raise InputError(f"after the semicolon comes a weight such as 0.25, not {text[:40]!r}")


def _rule(statement: str, notices: list[str]) -> Rule:
    left, right = _split(statement, "->")
    if right is None or len(left.split()) != 1:
        raise InputError("a rule looks like this: S -> (. :label .*); 0.5")
    right, second = _split(right, "|")
    if second is not None:
        notices.append("This grammar is synchronous. Only the graph side of each rule is imported.")
        right = right if right.lstrip().startswith(("(", ".")) else second
    if len(right.split()) > 1 and not right.lstrip().startswith("("):
        raise InputError("the right side is a string, not a graph; write string grammars in NLTK's notation")
    fragment = _fragment(right)
    if fragment.labels:
        notices.append("Node labels become one-node terminals, so each must be made by exactly one rule.")
    external = fragment.external()
    name = {node: f"n{node}" for node in range(fragment.size)} | {
        n: f"x{i}" for i, n in enumerate(external, 1)
    }
    atoms = [Atom(label, (name[node],)) for node, label in fragment.labels.items()]
    for label, nodes in fragment.edges:
        symbol, dollar, _ = label.partition("$")
        atoms.append(Atom(symbol, tuple(name[node] for node in nodes), nonterminal=bool(dollar)))
    return Rule(left.strip(), tuple(name[node] for node in external), tuple(atoms))


def _one_rank_each(rules: list[Rule], notices: list[str]) -> tuple[Rule, ...]:
    """Bolinas lets one symbol stand for nonterminals of several ranks."""
    names: dict[str, dict[int, str]] = defaultdict(dict)
    for symbol, nodes in (use for rule in rules for use in rule.nonterminal_uses()):
        if len(nodes) not in names[symbol]:
            name = f"{symbol}${len(nodes)}" if names[symbol] else symbol  # No symbol of Bolinas's holds a $.
            names[symbol][len(nodes)] = name
            if name != symbol:
                notices.append(
                    f"{symbol} has several numbers of nodes. With {len(nodes)} it is named {name}."
                )

    def renamed(atom: Atom) -> Atom:
        return replace(atom, label=names[atom.label][len(atom.nodes)]) if atom.nonterminal else atom

    return tuple(
        replace(rule, left=names[rule.left][len(rule.external)], atoms=tuple(map(renamed, rule.atoms)))
        for rule in rules
    )
