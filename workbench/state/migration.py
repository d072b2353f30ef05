"""Workspaces, autosave folders and links of format version 1, which had one slot for each thing."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from core.files import read_text
from core.samples import examples
from workbench.state.database import Saved
from workbench.state.dataset import Dataset
from workbench.state.items import GrammarVersion, MixtureFile, Origin, RunLog, Source, digest
from workbench.state.library import Library
from workbench.state.pages import STATES, state_from
from workbench.state.store import VIEW, Store
from workbench.state.workspace import Workspace, sections_of, workspace_of
from workbench.tasks.mixture_learning import parts_at
from workbench.tasks.mixture_models import parts_of

_EARLIER = Origin("migrated")
_SIMPLICITY = {"fewest rules": 8, "fewer rules": 3, "balanced": 1, "closer fit": 0.5, "closest fit": 0.2}
_FALLBACK = {None: "if needed", True: "always", False: "never"}
_MIXTURE_OPTIONS = "components nodes restarts iterations tolerance samples seed prune best_match"


def from_version_1(sections: dict[str, Any]) -> Workspace:
    migration = _Migration(sections, Store())
    return replace(workspace_of(migration.store), damaged=migration.damaged)


def old_workspaces(folder: Path) -> list[Path]:
    """The complete ones in a browser's autosave folder."""
    return [mark.parent for mark in sorted(folder.glob("*/version"))]


def import_folder(folder: Path, library: Library) -> list[str]:
    """Save each workspace of the folder that the library lacks. The files stay. Returns what was damaged."""
    assert library.database
    known, damaged = {saved.id for saved in library.database.workspaces()}, []
    for old in old_workspaces(folder):
        if old.name in known:
            continue
        sections = {}
        for file in old.glob("*.json"):
            try:
                sections[unquote(file.stem)] = json.loads(read_text(file))
            except ValueError:
                sections[unquote(file.stem)] = None
        store, trouble = from_version_1(sections).open(library)
        damaged += [f"{part} of “{store.grammar_name}”" for part in trouble]
        saved = Saved(old.name, store.grammar_name, (old / "version").stat().st_mtime)
        with library.saving() as changes:
            library.database.write(changes, saved, sections_of(store))
    return damaged


class _Migration:
    """Fills ``store`` from the sections. Each part is tried alone, so that a damaged one spoils no other."""

    def __init__(self, sections: dict[str, Any], store: Store) -> None:
        self.store, self.damaged = store, list[str]()
        self._old: dict[str, Any] = {}
        for name, section in sections.items():
            self._try(f"the section “{name}”", self._read, name, section)
        self._try("the view", self._view)
        self._try("the grammar’s undo steps", self._undo_steps)
        self._try("the current grammar", self._grammar)
        self._try("the data", self._data)
        self._try("the mixtures", self._mixtures)
        for key in STATES:
            kept = {n.removeprefix(f"{key}."): v for n, v in self._old.items() if n.startswith(f"{key}.")}
            if kept and key != "data":
                self._try(f"the state of the {key.title()} page", self._page, key, kept)

    def _try(self, part: str, migrate: Callable[..., None], *arguments: Any) -> None:
        try:
            migrate(*arguments)
        except (AttributeError, LookupError, StopIteration, TypeError, ValueError):
            self.damaged.append(part)

    def _read(self, name: str, section: Any) -> None:
        value = Dataset.from_json(section["graphs"]) if "graphs" in section else section["value"]
        if value is not None:
            self._old[name.removeprefix("kept.")] = value

    def _page(self, key: str, kept: dict[str, Any]) -> None:
        fields = getattr(self, f"_{key}_page", lambda kept: kept)(kept)
        self.store.states[key], whole = state_from(STATES[key], json.loads(json.dumps(fields)))
        if not whole:
            raise ValueError(key)

    def _view(self) -> None:
        self.store.param.update({name: self._old[name] for name in VIEW if name in self._old})

    def _undo_steps(self) -> None:
        for text, readable, positions, _, name in self._old.get("drawing", {}).get("undo", ()):
            self._next_version(GrammarVersion(name, text, positions, readable * (readable != text)))

    def _grammar(self) -> None:
        drawing = self._old.get("drawing", {})
        name, text = self._old.get("grammar_name", "untitled"), self._old.get("grammar_text", "")
        self._next_version(
            GrammarVersion(name, text, drawing.get("positions", {}), drawing.get("readable_text", ""))
        )
        self._page("grammar", {"place": drawing.get("place", 0)})

    def _next_version(self, version: GrammarVersion) -> None:
        store = self.store
        edited = store.grammar_text and store.grammar_name == version.name
        origin = Origin("edited", store.sources(grammar=store.version)) if edited else _EARLIER
        if version.text:
            store.set_grammar(version, origin=origin)

    def _data(self) -> None:
        store, old = self.store, self._old
        dataset, made, source = old.get("dataset"), old.get("data.made"), old.get("data.source")
        origin, pictures = _data_origin(dataset), old.get("data.backgrounds", {})
        if source is not None:
            source = replace(source, pictures=pictures)
            source, held = store.add_data(source, old.get("data.source_validation"), _data_origin(source))
            if dataset and made and made["fingerprint"] == dataset.fingerprint:
                origin = Origin("prepared", store.sources(data=source, validation=held), made["recipe"])
        elif dataset:
            dataset = replace(dataset, pictures=pictures)
        if dataset and old.get("learn.automatic") == dataset.fingerprint:
            origin = replace(origin, options={"automatic": True})
        store.set_data(dataset, old.get("validation"), origin)
        store.set_validation(store.validation or old.get("validation"), _EARLIER)

    def _mixtures(self) -> None:
        for name, document in self._old.get("mixture.shelf", {}).items():
            self.store.add(MixtureFile(name, parts_of(document)), _EARLIER)
        name, run = self._old.get("mixture_name", "untitled"), self._old.get("mixture.run") or {}
        if "mixture" in self._old and not (run.get("steps") and run["about"]["name"] == name):
            self._current_mixture(_EARLIER)

    def _current_mixture(self, origin: Origin) -> None:
        name = self._old.get("mixture_name", "untitled")
        if bundled := [example.file for example in examples("mixture") if example.title == name]:
            origin = Origin("bundled", options={"file": bundled[0]})
        self.store.set_mixture(MixtureFile(name, parts_of(self._old["mixture"])), origin)

    def _data_sources(self, data: str, validation: str | None, name: str = "") -> dict[str, Source]:
        """Runs knew their data by fingerprints. Data that had been replaced was not kept."""
        known = {item.fingerprint: item.source for item in self.store.library.of_kind("graphs")}
        wanted = {"data": data, "validation": validation}
        unknown = name or "earlier data"
        return {role: known.get(own) or Source("", unknown, own) for role, own in wanted.items() if own}

    def _run(self, name: str, origin: Origin, run: dict[str, Any]) -> dict[str, Any]:
        log = self.store.add(RunLog(name, tuple(run["steps"]), run.get("finished", False)), origin)
        return {"run": self.store.source(log).id, "position": run.get("position", 0)}

    def _grammar_source(self, text: str) -> Source:
        store = self.store
        if text == store.grammar_text:
            return store.source(store.version)
        return store.source(store.add(GrammarVersion(store.grammar_name, text), _EARLIER))

    def _derive_page(self, kept: dict[str, Any]) -> dict[str, Any]:
        """The stored positions were only a cache of the layout."""
        grammar = self.store.source(self.store.version).id
        return {"grammar": grammar, "steps": kept.get("steps", []), "position": kept.get("position", 0)}

    def _parse_page(self, kept: dict[str, Any]) -> dict[str, Any]:
        fields = kept | {"grammar": digest(kept.get("grammar", ""))}
        if kept.get("origin") == "data":
            dataset, index = self.store.dataset, kept.get("data_index", 0)
            same = dataset and index < len(dataset) and json.loads(dataset.lines[index]) == kept["graph"]
            name = dataset.name if dataset and same else "earlier data"
            data = dataset.fingerprint if dataset and same else "unknown"
            fields |= {"data": data, "title": f"Graph {index + 1} of {name}"}
        return fields

    def _learn_page(self, kept: dict[str, Any]) -> dict[str, Any]:
        run = kept.pop("run", {})
        fields = kept | {"start_from": kept.get("start"), "start": None}
        if not (run.get("steps") and (plan := run["about"])):
            return fields
        inputs = {"grammar": self._grammar_source(plan["grammar_text"])}
        inputs |= self._data_sources(plan["data"], plan["validation"], plan["data_name"])
        fields |= {name: plan[name] for name in ("restarts", "iterations", "tolerance", "prior", "seed")}
        name = f"{inputs['grammar'].name} on {plan['data_name']}"
        fields |= self._run(name, Origin("learn", inputs, plan), run) | {"budget": plan["budget"] // 10**6}
        store = self.store
        if store.grammar and kept.get("adopted") == list(store.grammar.weights):
            fitted = Origin("fitted", {"run": store.library.items[str(fields["run"])].source})
            store.set_grammar(replace(store.version), origin=fitted)
            store.undo_steps = store.undo_steps[:-1]
        return fields

    def _induce_page(self, kept: dict[str, Any]) -> dict[str, Any]:
        run = kept.pop("run", {})
        fields = kept | {
            "refine": kept.get("start") == "current grammar",
            "start": None,
            "simplicity": _SIMPLICITY[kept.get("simplicity", "balanced")],
        }
        if not (run.get("steps") and (about := run["about"])):
            return fields
        inputs, settings = self._data_sources(*about["data"]), about["settings"]
        if about["start"]:
            inputs["grammar"] = self._grammar_source(about["start"])
        origin = Origin("induce", inputs, {"settings": settings})
        fields |= settings | {"fallback": _FALLBACK[settings["fallback"]]}
        return fields | self._run(f"Search in {inputs['data'].name}", origin, run)

    def _mixture_page(self, kept: dict[str, Any]) -> dict[str, Any]:
        overrides, run = kept.get("attributes", {}), kept.get("run", {})
        fields = {
            "options": {name: kept[name] for name in _MIXTURE_OPTIONS.split() if name in kept},
            "attributes": overrides.get("overrides", {}),
            "data": overrides.get("data", ""),
            "class_index": kept.get("class", 0),
        }
        if not (run.get("steps") and (about := run["about"])):
            return fields
        data, validation, options, attributes = about["setup"]
        origin = Origin(
            "mixture", self._data_sources(data, validation), {"options": options, "attributes": attributes}
        )
        shown = self._run(about["name"], origin, run)
        if about["name"] != self._old.get("mixture_name"):
            return fields
        source, position = self.store.library.items[shown["run"]].source, shown["position"]
        learned = Origin("learned", {"run": source}, {"step": position})
        if "mixture" in self._old:
            self._current_mixture(learned)
        else:
            self.store.set_mixture(MixtureFile(about["name"], parts_at(run["steps"], position)), learned)
        return fields | shown | {"options": options}

    def _correspondences_page(self, kept: dict[str, Any]) -> dict[str, Any]:
        return kept | kept.get("choices", {}) | {"bias": kept.get("bias", {}).get("truth", (0.8, 0.6))}

    def _debug_page(self, kept: dict[str, Any]) -> dict[str, Any]:
        graph, models = kept.get("graph", {}), self.store.library.of_kind("mixture")
        rival = {item.name: item.id for item in models}.get(kept.get("rival", ""), kept.get("rival"))
        chosen = graph.get("data", ""), graph.get("index", 0)
        return kept | {"class_index": kept.get("class"), "graph": chosen, "rival": rival}

    def _evaluate_page(self, kept: dict[str, Any]) -> dict[str, Any]:
        report, graphs = kept.pop("report", None), kept.pop("graphs", None)
        fields = kept | dict(zip(("method", "size"), kept.get("choice", ()), strict=False))
        fields["on_held_out"] = kept.get("test_on") == "the held-out graphs"
        if report and graphs:
            run = {"steps": [{"report": report, "lines": graphs.lines}], "finished": True}
            fields |= self._run(f"Evaluation on {report['name']}", Origin("evaluate"), run)
        return fields

    def _lessons_page(self, kept: dict[str, Any]) -> dict[str, Any]:
        bench = kept.pop("bench", None)
        if not (bench and "file" in kept):
            return kept
        inner = _Migration(bench["sections"], Store(host=self.store))
        self.damaged += [f"{part} of the lesson" for part in inner.damaged]
        progress = {"file": kept["file"], "step": kept.get("step", 0), "bench": sections_of(inner.store)}
        return kept | {"open": digest(kept["file"]), "progress": {digest(kept["file"]): progress}}


def _data_origin(dataset: Dataset | None) -> Origin:
    """Bundled graphs were known by their names."""
    files = [example.file for example in examples("graphs") if dataset and example.title == dataset.name]
    return Origin("bundled", options={"file": files[0]}) if files else _EARLIER
