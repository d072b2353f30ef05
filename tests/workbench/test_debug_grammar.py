import csv

import networkx as nx
import pytest

from core.grammar.notation import grammar_to_text
from tests.classifying.data import CHAINS, chain
from workbench.pages.debug import PAGE
from workbench.state.dataset import Dataset
from workbench.state.items import GrammarVersion


def test_mistakes_lead_to_rules_and_an_edit_is_followed(visitor, pump):
    def settle():
        pump(lambda: not visitor.jobs.busy)

    store, fork = visitor.store, nx.DiGraph([(0, 1), (0, 2)], **{"class": 2})
    store.set_grammar(GrammarVersion("chains", grammar_to_text(CHAINS)))
    store.set_data(Dataset.from_graphs("chains", [chain(0, 2), chain(3, 2), chain(4, "long"), fork]))
    page = PAGE(visitor)
    settle()
    view = page.grammar_view
    assert (page.score.text, store.mixture) == ("50.0% right, 1 wrong, 1 not classified", None)
    assert view.heatmap.matrix.values.tolist() == [[1, 0, 0], [1, 1, 1]]
    assert view.list.graphs == [1]
    rows = list(csv.DictReader(view.evidence.table.csv().splitlines()))
    assert [row["Speaks for"] for row in rows] == ["long", "2", "2", ""]
    assert float(rows[0]["Nats"]) == pytest.approx(4.1589, abs=1e-4)
    assert view.evidence.picture.svg.count("nats for “long”") >= 6
    view.evidence.choose(1)
    settle()
    assert view.evidence.rule.svg
    assert "nats for “long”" not in view.evidence.picture.svg
    view.open_graph(3)
    settle()
    assert view.evidence.verdict.text.startswith("No derivation")
    assert view.evidence.picture.svg

    store.set_grammar(GrammarVersion("plain", "<S>(a) ->"))
    assert page.grammar_view.verdicts is None
    page.receive(model="grammar")
    assert "has no classes" in view.heatmap.empty_text
