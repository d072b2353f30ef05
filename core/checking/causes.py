"""The rules or model nodes behind a difference.

Among thousands of rules, each may have a part in only a few of the cases. Their nonterminals then come first.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from core.checking.motifs import Anatomy, Motif, Scope
from core.checking.results import Cause
from core.checking.specimens import Maker, Model, ModelNode, Specimen
from core.checking.wording import percent
from core.grammar.rules import Grammar

_MOST_CAUSES = 6
_FEWEST_VISITED, _VISITED_SIZE = 3, 4_000
_NOTABLE = 0.1
"""A cause is listed if it has this part of the first one's score."""
_SPREAD_THIN = 2
"""Nonterminals are listed if the first has so many times the share of the first rule."""

Key = TypeVar("Key")
Source = Maker | str
"""A rule's index, a model node, or a nonterminal for all its rules."""


class Tracer:
    def __init__(self, model: Model, samples: Sequence[Specimen], scope: Scope) -> None:
        self.model, self.samples, self.scope = model, samples, scope
        self.uses = Counter(source for sample in samples for source in self._sources(sample.makers))
        self.users = Counter(source for sample in samples for source in set(self._sources(sample.makers)))

    def _sources(self, makers: Iterable[Maker]) -> Iterable[Source]:
        for maker in makers:
            yield maker
            if isinstance(self.model, Grammar) and isinstance(maker, int):
                yield self.model.rules[maker].left

    def of_motif(self, motif: Motif, holders: Sequence[int]) -> tuple[Cause, ...]:
        """What made the motif's nodes and edges. First come those that often do, and do little else."""
        cases: Counter[Source] = Counter()
        uses: Counter[Source] = Counter()
        total = size = 0
        for visited, index in enumerate(sorted(holders)):
            if visited >= _FEWEST_VISITED and size > _VISITED_SIZE:
                break
            sample, involved = self.samples[index], set()
            size += sample.size
            for nodes, edges in Anatomy(sample, self.scope).places(motif):
                by_edges = {sample.edge_steps[at] for at in edges} if sample.edge_steps else set()
                steps = by_edges or {sample.node_steps[node] for node in nodes}
                cases.update(set(self._sources(sample.makers[step] for step in steps)))
                involved |= steps
                total += 1
            uses.update(self._sources(sample.makers[step] for step in involved))

        def evidence(source: Source) -> tuple[float, str]:
            return cases[source] / total, f"has a part in {percent(cases[source] / total)} of the cases"

        return self._causes({own: cases[own] * uses[own] / self.uses[own] for own in cases}, evidence)

    def of_graphs(self, holders: Sequence[int]) -> tuple[Cause, ...]:
        """What these samples use more often than the others do, or else what they use most."""
        inside = Counter(own for index in holders for own in set(self._sources(self.samples[index].makers)))
        others, base = len(self.samples) - len(holders), len(holders) / len(self.samples)
        excess = {
            source: (count - base * self.users[source]) / math.sqrt(self.users[source])
            for source, count in inside.items()
        }

        def evidence(source: Source) -> tuple[float, str]:
            share = inside[source] / len(holders)
            words = f"is in {percent(share)} of these samples"
            if others:
                words += f", and {percent((self.users[source] - inside[source]) / others)} of the others"
            return share, words

        telling = {source: score for source, score in excess.items() if score > 1e-9}
        return self._causes(telling or dict(inside), evidence)

    def _causes(
        self, scores: Mapping[Source, float], evidence: Callable[[Source], tuple[float, str]]
    ) -> tuple[Cause, ...]:
        makers = _leading({source: score for source, score in scores.items() if not isinstance(source, str)})
        names = _leading({source: score for source, score in scores.items() if isinstance(source, str)})
        causes = [self._cause(maker, *evidence(maker)) for maker in makers]
        if causes and names and evidence(names[0])[0] >= _SPREAD_THIN * causes[0].share:
            assert isinstance(self.model, Grammar)
            for name in reversed(names[: _MOST_CAUSES // 2]):
                chief = max(self.model.alternatives[name], key=lambda rule: scores.get(rule, 0))
                causes.insert(0, Cause(f"<{name}>", *evidence(name), rule=chief, nonterminal=name))
        return tuple(causes[:_MOST_CAUSES])

    def _cause(self, maker: Maker, share: float, words: str) -> Cause:
        if isinstance(self.model, Grammar):
            assert isinstance(maker, int)
            return Cause(f"rule {maker + 1}", share, words, rule=maker)
        assert isinstance(maker, ModelNode)
        mixture = self.model.mixtures[maker.mixture]
        component = mixture.components[maker.component]
        node = (
            f"node {component.node_ids[maker.node] + 1}"
            if maker.node < component.size
            else "an external node"
        )
        within = "" if mixture.class_name is None else f" in class {mixture.class_name}"
        return Cause(f"{node} of component {component.id + 1}{within}", share, words, node=maker)


def _leading(scores: Mapping[Key, float]) -> list[Key]:
    ranked = sorted(scores, key=lambda maker: (-scores[maker], maker))[:_MOST_CAUSES]
    return [maker for maker in ranked if scores[maker] >= _NOTABLE * scores[ranked[0]]]
