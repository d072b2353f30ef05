"""The rules or model nodes behind a difference."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from core.checking.motifs import Anatomy, Motif, Scope
from core.checking.results import Cause
from core.checking.specimens import Maker, Model, ModelNode, Specimen
from core.checking.wording import percent
from core.grammar.rules import Grammar

_MOST_CAUSES = 6
_FEWEST_VISITED, _VISITED_SIZE = 3, 4_000
_NOTABLE = 0.1
"""A cause is listed if it has this part of the first one's score."""


class Tracer:
    def __init__(self, model: Model, samples: Sequence[Specimen], scope: Scope) -> None:
        self.model, self.samples, self.scope = model, samples, scope
        self.uses = Counter(maker for sample in samples for maker in sample.makers)
        self.users = Counter(maker for sample in samples for maker in set(sample.makers))

    def of_motif(self, motif: Motif, holders: Sequence[int]) -> tuple[Cause, ...]:
        """What made the motif's nodes and edges. First come those that often do, and do little else."""
        cases: Counter[Maker] = Counter()
        uses: Counter[Maker] = Counter()
        total = size = 0
        for visited, index in enumerate(sorted(holders)):
            if visited >= _FEWEST_VISITED and size > _VISITED_SIZE:
                break
            sample, involved = self.samples[index], set()
            size += sample.size
            for nodes, edges in Anatomy(sample, self.scope).places(motif):
                by_edges = {sample.edge_steps[at] for at in edges} if sample.edge_steps else set()
                steps = by_edges or {sample.node_steps[node] for node in nodes}
                cases.update({sample.makers[step] for step in steps})
                involved |= steps
                total += 1
            uses.update(sample.makers[step] for step in involved)
        scores = {maker: cases[maker] * uses[maker] / self.uses[maker] for maker in cases}
        return tuple(
            self._cause(maker, share := cases[maker] / total, f"has a part in {percent(share)} of the cases")
            for maker in _leading(scores)
        )

    def of_graphs(self, holders: Sequence[int]) -> tuple[Cause, ...]:
        """What these samples use more often than the others do, or else what they use most."""
        inside = Counter(maker for index in holders for maker in set(self.samples[index].makers))
        others, base = len(self.samples) - len(holders), len(holders) / len(self.samples)
        excess = {
            maker: (count - base * self.users[maker]) / math.sqrt(self.users[maker])
            for maker, count in inside.items()
        }
        causes = []
        for maker in _leading(
            {maker: score for maker, score in excess.items() if score > 1e-9} or dict(inside)
        ):
            share = inside[maker] / len(holders)
            words = f"is in {percent(share)} of these samples"
            if others:
                words += f", and {percent((self.users[maker] - inside[maker]) / others)} of the others"
            causes.append(self._cause(maker, share, words))
        return tuple(causes)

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


def _leading(scores: dict[Maker, float]) -> list[Maker]:
    ranked = sorted(scores, key=lambda maker: (-scores[maker], maker))[:_MOST_CAUSES]
    return [maker for maker in ranked if scores[maker] >= _NOTABLE * scores[ranked[0]]]
