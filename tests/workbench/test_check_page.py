from workbench.app.header import Header
from workbench.mixtures.models import open_example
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
