"""What a grammar file remembers of its training, so that a graph can be judged without its own counts.

Two comments at the end of the file hold a fingerprint of each training graph, and how often each rule and
each ``number`` line was used. A count is filed under a hash of its rule, so it outlives edits to the others.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from core.grammar.notation import rule_to_text
from core.grammar.observations import as_parsed
from core.grammar.rules import Grammar
from core.graphs.fingerprints import LENGTH, digest, fingerprint
from core.graphs.hypergraph import Hypergraph

_GRAPHS, _COUNTS = "# Training graphs, for `outliers`: ", "# Training counts, for `outliers`: "
_HASH = rf"[\w-]{{{LENGTH}}}"
_UNUSED, PLENTY = 0.01, 200
"""Between these counts, one graph can move a rule's weight by half a percent or more."""


class TrainingRecord(NamedTuple):
    """``rule_counts`` follow the rules, and ``value_counts`` the ``number`` lines. 0 means unknown."""

    fingerprints: Sequence[str]
    rule_counts: Sequence[float]
    value_counts: Sequence[float]


def with_training_record(
    grammar: Grammar, graphs: Sequence[Hypergraph], counts: Iterable[float], names: Sequence[str] = ()
) -> Grammar:
    """The grammar, remembering that it was learned from ``graphs``, which have their attributes.

    ``counts`` are by rule: the uses that its weight was made from, with any prior. ``names`` replace the
    graphs' own. If every rule was used often or never, no graph matters on its own, and nothing is kept.
    """
    counts = list(counts)
    if not is_worth_keeping(counts):
        return with_record(grammar, None)
    names = names or [graph.name for graph in graphs]
    fingerprints = [fingerprint(graph, name) for graph, name in zip(graphs, names, strict=True)]
    labels = Counter(
        edge.label for graph in graphs if grammar.numbers for edge in as_parsed(grammar, graph).edges
    )
    values = [labels[number.label] for number in grammar.numbers]
    return with_record(grammar, TrainingRecord(fingerprints, counts, values))


def is_worth_keeping(counts: Iterable[float]) -> bool:
    return any(_UNUSED < count < PLENTY for count in counts)


def with_record(grammar: Grammar, record: TrainingRecord | None) -> Grammar:
    """In place of any earlier record."""

    def others(lines: Iterable[str]) -> tuple[str, ...]:
        return tuple(line for line in lines if not line.startswith((_GRAPHS, _COUNTS)))

    rules = tuple(
        rule if (above := others(rule.lines_above)) == rule.lines_above else replace(rule, lines_above=above)
        for rule in grammar.rules
    )
    lines = others(grammar.lines_below)
    if record:
        pairs = zip(_keys(grammar), (*record.rule_counts, *record.value_counts), strict=True)
        counts = " ".join(f"{key}:{round(count, 2):.10g}" for key, count in pairs if count > _UNUSED)
        lines += _GRAPHS + "".join(sorted(record.fingerprints)), _COUNTS + counts
    return replace(grammar, rules=rules, lines_below=lines)


def without_record_lines(text: str) -> str:
    """A grammar's text as it is, but for the record. For passing it on."""
    return "".join(line for line in text.splitlines(keepends=True) if not line.startswith((_GRAPHS, _COUNTS)))


def training_record(grammar: Grammar) -> TrainingRecord | None:
    """None for a grammar that was not learned, or whose record was deleted."""
    lines = [*(line for rule in grammar.rules for line in rule.lines_above), *grammar.lines_below]
    graphs, counts = (
        " ".join(line.removeprefix(start) for line in lines if line.startswith(start))
        for start in (_GRAPHS, _COUNTS)
    )
    if not graphs or not counts:
        return None
    known = dict(re.findall(rf"({_HASH}):([0-9]{{1,12}}(?:\.[0-9]+)?)", counts))
    found = [float(known.get(key, 0)) for key in _keys(grammar)]
    rules = len(grammar.rules)
    return TrainingRecord(re.findall(_HASH, graphs), found[:rules], found[rules:])


def _keys(grammar: Grammar) -> list[str]:
    """Of the rules and then the ``number`` lines. Rules that are written alike differ by their turn."""
    turns: Counter[object] = Counter()
    keys = []
    for subject in (*map(rule_to_text, grammar.rules), *(number.key for number in grammar.numbers)):
        keys.append(digest(subject, turns[subject]))
        turns[subject] += 1
    return keys
