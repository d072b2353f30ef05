"""What the page keeps. Each field is stored as ``parse.<name>``, where lessons can read it."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from core.grammar.explain.sites import Site
from core.grammar.parsing.bounds import mask_of
from workbench.pages.base import Page

FIRST_LISTED = 15


@dataclass(frozen=True)
class State:
    """
    ``graph`` is in node-link form. Its ``origin`` is "example", "sample", "data", "drawn" or "sent", and
    ``data_index`` is its place in the data.

    ``tab`` is "derivations", "inside", "origins" or "recurring". ``listed`` derivations are shown, and the
    one with the ``rank``, from 0, is chosen.

    ``occurrence`` is None until one is chosen. It has a ``nonterminal``, its ``external`` nodes, and the
    ``nodes`` and ``edges`` that it derives, as indices into ``Hypergraph.from_networkx`` of the graph.

    ``weights`` is None until one is moved, and then has them all. They and the occurrence belong to the text
    in ``grammar``, which is out of date if the grammar has changed since the page was last shown.
    """

    graph: dict[str, Any] | None = field(default=None, repr=False)
    origin: str = "example"
    data_index: int | None = None
    tab: str = "derivations"
    listed: int = FIRST_LISTED
    rank: int = 0
    occurrence: dict[str, Any] | None = None
    weights: list[float] | None = None
    grammar: str = ""

    @classmethod
    def recall(cls, page: Page) -> "State":
        return cls(**{name: page.recall(name, default) for name, default in asdict(cls()).items()})

    def changed(self, page: Page, **changes: Any) -> "State":
        """The next state, which is also kept."""
        state = replace(self, **changes)
        for name in (own.name for own in fields(self)):
            if page.recall(name) != getattr(state, name):
                page.keep(name, getattr(state, name))
        return state

    @property
    def site(self) -> Site | None:
        if not (kept := self.occurrence):
            return None
        return Site(
            kept["nonterminal"], tuple(kept["external"]), mask_of(kept["nodes"]), mask_of(kept["edges"])
        )


def occurrence_of(site: Site) -> dict[str, Any]:
    return {
        "nonterminal": site.nonterminal,
        "external": list(site.external),
        "nodes": site.nodes,
        "edges": site.edges,
    }
