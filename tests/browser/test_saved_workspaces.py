"""Workspaces of earlier releases show on each page what they showed when they were saved."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.harness import Server, go_to, open_tab

SAVED = Path(__file__).parents[1] / "saved"
SIGHTS = {
    "0.1/grammars.graftwork": {
        "Lessons": ["Gluing: step 2 of 4", "step 1 of 1"],
        "Grammar": ["Rule 4", "20 samples of series_parallel: log-likelihood −30.07"],
        "Derive": ["step 3 of 3, finished"],
        "Samples": ["5 distinct graphs"],
        "Parse": ["P(graph) = 1.83 × 10⁻⁶, from 8 derivations"],
        "Learn": ["iteration 2, converged", "Log-likelihood −28.15"],
        "Induce": ["Best grammar: 7 rules", "Split off 13 twins"],
    },
    "0.2/library.graftwork": {
        "Derive": ["step 3 of 3, finished"],
        "Learn": ["iteration 2, converged", "Log-likelihood −24.03"],
        "Induce": ["Best grammar: 38 rules"],
        "Mixture": ["step 3: set presence of node 1"],
        "Evaluate": ["drawings, prepared: 6 graphs, 1 split"],
    },
    "0.1/mixtures.graftwork": {
        "Evaluate": ["Confusion: Nearest prototype, IPFP", "77.8%"],
        "Data": ["Graphs (9)", "Held out (3)"],
        "Mixture": ["step 7, converged"],
        "Debug": ["envelope 1 is rightly taken for envelope with probability 0.972"],
        "Correspondences": ["log P = −82.231", "Without the pins it is −17.555"],
    },
}


@pytest.mark.parametrize("name", SIGHTS)
def test_every_page_is_as_it_was_left(context, name):
    with Server(SAVED / name) as server:
        page = open_tab(context, server.url)
        for title, sights in SIGHTS[name].items():
            go_to(page, title)
            for sight in sights:
                expect(page.get_by_text(sight).filter(visible=True).first).to_be_visible()
        expect(page.locator(".toast-error")).to_have_count(0)
        assert "Traceback" not in server.log
