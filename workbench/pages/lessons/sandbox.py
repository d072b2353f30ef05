"""A lesson's sandbox: the real pages on a store of their own, so that the visitor's work is untouched."""

from collections.abc import Callable
from typing import Any

from core.teaching.checks import Evidence
from workbench.pages.stage import Stage
from workbench.state import readings
from workbench.state.items import GrammarVersion, MixtureFile, Origin
from workbench.state.pages import CorrespondencesState, ParseState
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.state.workspace import sections_of
from workbench.tasks.lessons import Start


class Sandbox:
    """``on_change`` gets the store's sections after each change."""

    def __init__(self, host: Visitor, store: Store, on_change: Callable[[dict[str, Any]], None]) -> None:
        self.store = store
        self.visitor = host.guest(store, "lesson")
        self.stage = Stage(self.visitor)
        store.on_change(lambda _: None if self.visitor.jobs.closed else on_change(sections_of(store)))

    def evidence(self, reply: str) -> Evidence:
        store = self.store
        return Evidence(
            grammar_text=store.grammar_text,
            derivation=readings.current_derivation(store),
            occurrence=readings.chosen_occurrence(store),
            weight_moved=bool(store.state(ParseState).weights),
            converged_at=readings.converged_log_likelihood(store),
            method=store.state(CorrespondencesState).method,
            reply=reply,
        )

    def close(self) -> None:
        self.visitor.jobs.close()


def store_for(host: Store, title: str, start: Start, page: str) -> Store:
    store, origin = Store(host=host), Origin("lesson", options={"title": title})
    store.set_grammar(GrammarVersion(title, start.grammar_text), origin=origin)
    store.set_data(start.dataset, origin=origin)
    if start.mixture:
        store.set_mixture(MixtureFile(title, start.mixture), origin)
    if start.graph:
        store.change(ParseState, graph=start.graph, origin="sent")
    store.page = page
    return store
