"""The text form of a grammar, read and written without loss."""

import json
import math
import re
import unicodedata
from typing import NamedTuple

from core import limits
from core.errors import InputError
from core.grammar.rules import Atom, Grammar, Rule, rank_clash_cause, repeated_node_cause

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_NAME = r"[\w\u0300-\u036f]+"
_TOKEN = re.compile(
    rf"""\s*+(?:
        (?P<comment>\#.*) | (?P<arrow>->|→) | (?P<name>{_NAME}) | (?P<quoted>{_QUOTED})
      | (?P<weight>\[[^\[\]\#]*+\]) | (?P<sign>\S)
    )""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?")
_UNDIRECTED = re.compile(r"\s*undirected\s*(?:#.*)?", re.IGNORECASE)
_ALIGNED_WIDTH = 72


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


def grammar_from_text(text: str) -> Grammar:
    """Read the notation. An ``InputError`` gives the line and column of the first mistake."""
    rules: list[Rule] = []
    ranks: dict[str, int] = {}
    pending: list[str] = []
    directed = True
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    for number, line in enumerate(lines[:-1] if lines[-1] == "" else lines, 1):
        if _UNDIRECTED.fullmatch(line):
            directed = False
        elif line.strip() and not line.lstrip().startswith("#"):
            if len(rules) == limits.RULES:
                raise InputError(f"there are more rules than the limit of {limits.RULES:,}", line=number)
            rules.append(_RuleReader(line, number, ranks).rule(tuple(pending)))
            pending = []
            continue
        pending.append(line.rstrip())
    grammar = Grammar(tuple(rules), directed, tuple(pending))
    object.__setattr__(grammar, "source_text", text)
    return grammar


def rule_from_text(line: str) -> Rule:
    """Read one rule on its own, with no check that its nonterminals keep their ranks."""
    return _RuleReader(line, 1, None).rule(())


class _RuleReader:
    """Reads one line, and checks its nonterminals against the ranks seen so far."""

    def __init__(self, line: str, number: int, ranks: dict[str, int] | None) -> None:
        self.line, self.number, self.ranks = line, number, ranks
        self.matches = _TOKEN.finditer(line.rstrip())
        self.token = self._scan()

    def _scan(self) -> _Token:
        match = next(self.matches, None)
        if match is None or match.lastgroup is None:
            return _Token("end", "", len(self.line.rstrip()) + 1)
        return _Token(match.lastgroup, match[match.lastgroup], match.start(match.lastgroup) + 1)

    def _take(self) -> _Token:
        token, self.token = self.token, self._scan()
        return token

    def _accept(self, sign: str) -> bool:
        return self.token.text == sign and bool(self._take())

    def _error(self, cause: str, token: _Token | None = None) -> InputError:
        return InputError(cause, line=self.number, column=(token or self.token).column, text=self.line)

    def _expected(self, what: str) -> InputError:
        text = self.token.text
        if self.token.kind in ("end", "comment"):
            return self._error(f"expected {what}, but the rule ends here")
        if text == '"':
            return self._error("this quote is never closed")
        if text == "[":
            return self._error("this weight has no closing ]")
        if text in "“”„‘’'":
            return self._error('labels go in straight double quotes: "like this"')
        shown = f"“{text[:30]}”" if text.isprintable() else f"the invisible character U+{ord(text[0]):04X}"
        hint = '. A label with other signs goes in double quotes: "want-01"' if text in "-.:+*/=$" else ""
        if text == "\0":
            hint = ". Save the file as UTF-8"
        return self._error(f"expected {what}, but found {shown}{hint}")

    def rule(self, lines_above: tuple[str, ...]) -> Rule:
        if self.token.text != "<":
            raise self._expected("a nonterminal in angle brackets, such as <S>(a, b), to start the rule")
        left = self._nonterminal()
        if self.token.kind != "arrow":
            raise self._expected("-> after the left side")
        self._take()
        atoms, loose_nodes = self._right_side()
        weight = self._weight() if self.token.kind == "weight" else None
        if self.token.kind not in ("end", "comment"):
            raise self._expected("the end of the line after the weight")
        try:
            return Rule(left.label, left.nodes, atoms, loose_nodes, weight, self.token.text, lines_above)
        except InputError as error:
            raise InputError(error.cause, line=self.number, column=1, text=self.line) from None

    def _right_side(self) -> tuple[tuple[Atom, ...], tuple[str, ...]]:
        atoms: list[Atom] = []
        loose_nodes: list[str] = []
        while self.token.kind not in ("weight", "comment", "end"):
            first = self.token
            if len(atoms) + len(loose_nodes) > limits.RULE_ATOMS + limits.RULE_NODES:
                raise self._error(f"this rule is past the limit of {limits.RULE_ATOMS} items")
            if first.text == "<":
                atoms.append(self._nonterminal())
                continue
            if first.text == "|":
                raise self._error("write each alternative as a rule on a line of its own")
            label = self._label("a label, a <Nonterminal>, a node or a [weight]")
            if self.token.text == "(":
                nodes = tuple(token.text for token in self._nodes())
                if not nodes:
                    raise self._error(f"a terminal needs a node. For a nonterminal, write <{label}>()", first)
                atoms.append(Atom(label, nodes))
            elif first.kind == "quoted":
                raise self._expected(f"the nodes of this label in brackets, as in {first.text}(a)")
            elif label.isdigit() and self.token.text in (".", ","):
                raise self._error("a weight goes in square brackets: [0.5]", first)
            else:
                loose_nodes.append(label)
        return tuple(atoms), tuple(loose_nodes)

    def _label(self, what: str) -> str:
        if self.token.kind == "name":
            return self._take().text
        if self.token.kind != "quoted":
            raise self._expected(what)
        # An unknown escape is a literal backslash, so "$\alpha$" reads as it was typed.
        return re.sub(r'\\(["\\]|u00[01][0-9a-f])', _unescape, self._take().text[1:-1])

    def _nonterminal(self) -> Atom:
        opening = self._take()
        name = self._label("a nonterminal's name")
        if not self._accept(">"):
            raise self._expected("> to close the nonterminal's name")
        tokens = self._nodes() if self.token.text == "(" else []
        nodes = tuple(token.text for token in tokens)
        for position, token in enumerate(tokens):
            if token.text in nodes[:position]:
                raise self._error(repeated_node_cause(name), token)
        if self.ranks is not None and self.ranks.setdefault(name, len(nodes)) != len(nodes):
            raise self._error(rank_clash_cause(name, len(nodes), self.ranks[name]), opening)
        return Atom(name, nodes, nonterminal=True)

    def _nodes(self) -> list[_Token]:
        self._take()
        nodes: list[_Token] = []
        while not self._accept(")"):
            if nodes and not self._accept(","):
                raise self._expected("a comma or a closing )")
            if self.token.kind != "name":
                raise self._expected("a node's name")
            if len(nodes) == limits.RULE_NODES:
                raise self._error(f"this rule is past the limit of {limits.RULE_NODES} nodes")
            nodes.append(self._take())
        return nodes

    def _weight(self) -> float:
        token = self._take()
        text = token.text[1:-1].strip()
        if not _NUMBER.fullmatch(text):
            hint = ", with a point and not a comma" if "," in text else ""
            raise self._error(f"a weight is a number such as 0.25 or 1e-3{hint}", token)
        if not 0 <= float(text) < math.inf:
            raise self._error("a weight must be a finite number, 0 or more", token)
        return abs(float(text))


def _unescape(match: re.Match[str]) -> str:
    return json.loads(f'"{match[0]}"')


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}" if unicodedata.category(match[0]) == "Cc" else f"\\{match[0]}"


def label_to_text(label: str) -> str:
    return label if re.fullmatch(_NAME, label) else '"' + re.sub(r'["\\\x00-\x1f]', _escape, label) + '"'


def atom_to_text(atom: Atom) -> str:
    label = label_to_text(atom.label)
    return f"{f'<{label}>' if atom.nonterminal else label}({', '.join(atom.nodes)})"


def rule_to_text(rule: Rule) -> str:
    """The rule without its weight and comment."""
    left = atom_to_text(Atom(rule.left, rule.external, nonterminal=True))
    return " ".join([left, "->", *map(atom_to_text, rule.atoms), *rule.loose_nodes])


def grammar_to_text(grammar: Grammar) -> str:
    """Write the notation, with comments and with weights at full precision."""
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
    return "\n".join(lines) + "\n"
