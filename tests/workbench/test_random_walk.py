"""A seeded walk over the pages' actions, with reloads. No item may vanish, and no stale result go unmarked.

What is on show is worked out again from the current inputs, and not from what a page says that it used.
"""

import math
import random
from contextlib import suppress

import networkx as nx
import pytest

import core
from core.grammar.reweighting import structure
from core.numbers import format_log_probability
from workbench.app.start import first_workspace
from workbench.pages.stage import Stage
from workbench.state.autosave import Autosave, load
from workbench.state.database import Database
from workbench.state.dataset import Dataset
from workbench.state.library import Library
from workbench.state.pages import EvaluateState, LearnState, MixtureState, SamplesState
from workbench.state.readings import parsed_graph
from workbench.state.sources import change_recipe
from workbench.state.visitor import Visitor
from workbench.tasks.data import Data
from workbench.tasks.mixture_learning import Edit

EDGE, SERIES = "<S>(a, b) -> edge(a, b)", "<S>(a, b) -> <S>(a, m) <S>(m, b)"
TEXTS = [
    f"{EDGE} [0.7]\n{SERIES}\n",
    f"{SERIES} [0.2]\n{EDGE}\n",
    f"{EDGE}\n",
    f"{EDGE}\n<S>(a, b) -> edge(a",
]


def paths(rng):
    graphs = [nx.path_graph(2 + number % 2 + rng.randrange(2), nx.DiGraph) for number in range(8)]
    for number, graph in enumerate(graphs):
        graph.graph["class"] = "ab"[number % 2]
    return Dataset.from_graphs("paths", graphs)


class Walk:
    def __init__(self, seed, path, scheduler, callbacks, pump):
        self.rng, self.path, self.pump = random.Random(seed), path, pump
        self.new_visitor = lambda store: Visitor(store, scheduler, callbacks.put)
        self.seen, self.deleted = {}, set()
        store = first_workspace().open(Library(Database(path)))[0]
        store.set_data(paths(self.rng))
        store.change(SamplesState, count=5)
        store.change(LearnState, iterations=2)
        store.change(MixtureState, options={"iterations": 2, "components": 1})
        store.change(EvaluateState, splits=1, sizes=1, matcher="bipartite")
        self.seat(store, None)

    def seat(self, store, workspace):
        self.store, self.visitor = store, self.new_visitor(store)
        self.autosave = Autosave(store, workspace, connected=bool, on_move=str, on_trouble=pytest.fail)
        self.autosave.mark("view")
        self.stage = Stage(self.visitor)

    def page(self, key):
        self.store.page = key
        self.settle()
        return self.stage.pages[key]

    def settle(self):
        def still():
            runs = (page.run for page in self.stage.pages.values() if page.run)
            health = getattr(self.stage.pages[self.store.page], "health", None)
            checking = health and health._result.mark
            return not (
                self.visitor.jobs.busy or checking or any(r.status in ("preparing", "running") for r in runs)
            )

        self.pump(still)

    def do_reload(self):
        shown = self.store.grammar_text, *(getattr(self.store, name) for name in ("dataset", "mixture"))
        self.visitor.close()
        self.autosave.close()
        (library := Library(Database(self.path))).read_entries()
        store, damaged = load(library, self.autosave.workspace)
        assert (damaged, store.grammar_text) == ([], shown[0])
        for before, after in zip(shown[1:], (store.dataset, store.mixture), strict=True):
            assert (before and before.fingerprint) == (after and after.fingerprint)
        self.seat(store, self.autosave.workspace)

    def do_look(self):
        self.page(
            self.rng.choice(
                ["derive", "samples", "parse", "learn", "mixture", "debug", "evaluate", "library"]
            )
        )

    def do_type(self):
        self.page("grammar")._act_on_text({"text": self.rng.choice(TEXTS), "line": 1})

    def do_edit(self):
        actions = (
            {"do": "undo"},
            {"do": "redo"},
            {"do": "move_rule", "step": 1},
            {"do": "set_weight", "weight": "0.8"},
        )
        self.page("grammar").act(self.rng.choice(actions))

    def do_bring_data(self):
        self.page("data")._adopt(Data(paths(self.rng)))

    def do_prepare(self):
        change_recipe(self.visitor, **self.rng.choice([{"held_out": 25}, {"held_out": 0}, {"most_nodes": 3}]))

    def do_derive(self):
        self.page("derive")._act("random_step")

    def do_send_samples(self):
        self.page("samples")._send_to_learn()

    def do_parse_data(self):
        self.page("parse").open_data(self.rng.randrange(4))

    def do_run(self):
        page = self.page(self.rng.choice(["learn", "learn", "mixture", "evaluate"]))
        self.rng.choice([page.run.run, page.run.run, page.run.step, page.run.back])()

    def do_change_a_setting(self):
        self.page(self.rng.choice(["learn", "evaluate"])).change(seed=self.rng.randrange(3))

    def do_adopt_or_explain(self):
        page = self.page("learn")
        if not page._adopt.disabled:
            self.rng.choice([page._adopt_weights, page._graphs._open_parse])()

    def do_edit_the_mixture(self):
        page = self.page("mixture")
        page.run.edit(page._shown_parts, 0, Edit(0, (0,), ("presence",), (self.rng.random(),)), "an edit")

    def do_remedy(self):
        page = self.stage.pages[self.store.page]
        if page.result.mark and page.remedies():
            self.rng.choice(list(page.remedies().values()))()

    def do_reopen_or_delete(self):
        page = self.page("library")
        page.choose((item := self.rng.choice(page.listed)).id)
        if self.rng.random() < 0.7:
            page.details.open()
        else:
            self.deleted.add(item.id)
            page.details.delete()

    def check_items(self):
        library = self.store.library
        for key, (fingerprint, steps) in self.seen.items():
            if key not in self.deleted:
                value = library.value(key)
                assert value.fingerprint == fingerprint and len(getattr(value, "steps", ())) >= steps
        values = {key: library.value(key) for key in library.items}
        self.seen |= {
            key: (value.fingerprint, len(getattr(value, "steps", ()))) for key, value in values.items()
        }

    def check_result(self):
        page = self.stage.pages[self.store.page]
        assert page.stale_bar.view.visible == bool(page.result.mark)
        if not page.result.mark:
            getattr(self, f"check_{page.key}", lambda _: None)(page)

    def check_grammar(self, page):
        assert page.text.text == self.store.grammar_text
        assert self.store.grammar or not page.health.strip.count

    def check_derive(self, page):
        if page._probability.text:
            derivation = core.Derivation(self.store.grammar, page.player.stage.steps)
            assert page._probability.text == format_log_probability(derivation.log_probability)

    def check_samples(self, page):
        assert page.batch is None or page.batch.request.grammar == self.store.grammar

    def check_parse(self, page):
        if page.cards.screen and page.cards.screen.derivations:
            [score] = core.score(self.store.grammar, [graph := parsed_graph(self.store)])
            assert page.cards.screen.score.log_probability == pytest.approx(score.log_probability)
            if page.state.origin == "data":
                assert nx.is_isomorphic(graph, self.store.dataset.graph(page.state.data_index))

    def check_learn(self, page):
        if step := page.run.current:
            assert structure(page.run.plan.grammar) == structure(self.store.grammar)
            scores = core.score(self.store.grammar.with_weights(step["weights"]), self.store.dataset.graphs())
            total = math.fsum(score.log_probability or 0 for score in scores)
            assert (step["log_likelihood"], page.run.plan.seed) == (pytest.approx(total), page.state.seed)

    def check_mixture(self, page):
        if page.run.steps:
            assert page._shown_parts == self.store.mixture.parts
            assert page.run.origin.fingerprint("data") == self.store.dataset.fingerprint

    def check_debug(self, page):
        if page.verdicts:
            assert page.verdicts.parts == self.store.mixture.parts
            assert page.verdicts.dataset.lines == (self.store.validation or self.store.dataset).lines

    def check_evaluate(self, page):
        if report := page.results.report:
            assert set(report.graphs.lines) <= set(self.store.dataset.lines)
            assert (report.data["total"], page.run.origin.options["seed"]) == (
                len(self.store.dataset),
                page.state.seed,
            )


@pytest.mark.parametrize("seed", range(3))
def test_nothing_vanishes_and_nothing_is_stale_unmarked(seed, tmp_path, scheduler, callbacks, pump, caplog):
    walk = Walk(seed, tmp_path / "library.sqlite", scheduler, callbacks, pump)
    actions = [name for name in vars(Walk) if name.startswith("do_")] + ["do_look", "do_run", "do_remedy"] * 2
    for _ in range(60):
        print(action := walk.rng.choice(actions), "on", walk.store.page)
        with suppress(core.InputError):
            getattr(walk, action)()
        walk.settle()
        walk.check_items()
        walk.check_result()
        assert [record.getMessage() for record in caplog.records if record.levelname == "ERROR"] == []
    walk.visitor.close()
    walk.autosave.close()
