"""A lesson's own bench: the real pages on a store of their own, so that the visitor's work is untouched."""

from collections.abc import Callable
from typing import Any

from core.teaching.checks import Evidence
from workbench.pages.base import Page
from workbench.pages.stage import Stage
from workbench.state import readings
from workbench.state.store import Store
from workbench.state.workspace import VERSION, encode_section, store_from_sections

_KEPT = "bench"


class Bench:
    def __init__(self, host: Page, store: Store, on_page: Callable[[], None]) -> None:
        self._host, self.store = host, store
        self.visitor = host.visitor.guest(store, "lesson")
        self.stage = Stage(self.visitor)
        store.on_change(self._save)
        store.param.watch(lambda _: on_page(), "page", precedence=5)
        self._save()

    @staticmethod
    def kept_store(host: Page) -> Store | None:
        kept = host.recall(_KEPT)
        return store_from_sections(kept["version"], kept["sections"]) if kept else None

    def evidence(self, reply: str) -> Evidence:
        store = self.store
        return Evidence(
            grammar_text=store.grammar_text,
            derivation=readings.shown_derivation(store),
            occurrence=readings.chosen_occurrence(store),
            weight_moved=bool(store.kept.get("parse.weights")),
            converged_at=readings.converged_log_likelihood(store),
            method=store.kept.get("correspondences.choices", {}).get("method"),
            reply=reply,
        )

    def close(self) -> None:
        self.visitor.close()
        self._host.keep(_KEPT, None)

    def _save(self, *_: Any) -> None:
        sections = {name: encode_section(value) for name, value in self.store.sections().items()}
        self._host.keep(_KEPT, {"version": VERSION, "sections": sections})
