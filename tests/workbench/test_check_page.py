from tests.outliers.cases import LAUNDERING, scheme
from workbench.app.header import Header
from workbench.mixtures.models import open_example
from workbench.pages.check.page import CheckPage
from workbench.state.dataset import Dataset
from workbench.state.pages import CheckState


def test_the_model_that_came_last_is_checked_until_one_is_chosen_and_the_header_names_it(visitor):
    store, header = visitor.store, Header("", lambda _: None, lambda: None)
    header.follow(store)
    store.page = "check"
    assert header.model_name == store.grammar_name
    open_example(store)
    assert header.model_name == store.mixture.name
    store.set_grammar("<S>() -> a", "newer")
    assert header.model_name == "newer"
    store.change(CheckState, model="mixture")
    assert header.model_name == store.mixture.name


def test_outliers_can_be_cancelled_and_follow_the_data(visitor, pump):
    store = visitor.store
    store.set_grammar(LAUNDERING)
    store.set_data(Dataset.from_graphs("cases", [scheme("plain"), scheme("large", [980_000])]))
    store.change(CheckState, view="outliers", count=100)
    page = CheckPage(visitor)
    view = page.outliers
    pump(lambda: "check.outliers" in page.jobs)
    page.jobs.cancel("check.outliers")
    pump(lambda: "Cancelled" in view.table.sheet["placeholder"])
    page._check_again()
    pump(lambda: view.picture.svg)
    assert (view.table.order, view.table.selected) == ([1, 0], 1) and "980,000" in view.picture.svg

    page.receive(model="grammar")
    page.receive(model="grammar", view="outliers")
    assert view.table.order == [1, 0] and "check.outliers" not in page.jobs
    store.set_data(Dataset.from_graphs("others", [scheme("only")]))
    assert view.table.order == []
    pump(lambda: view.table.order == [0])
    assert not page.result.mark
