"""The editing model, with no page around it."""

import random

import pytest

from core.errors import InputError
from core.grammar.notation import grammar_from_text
from workbench.editor.actions import perform
from workbench.editor.document import EMPTY_GRAMMAR, Document
from workbench.editor.draft import Draft
from workbench.editor.drawing import placed
from workbench.state.store import Store
from workbench.state.workspace import workspace_from_text, workspace_of

TEXT = """\
# heading
<S>(a, b) -> edge(a, b) [0.6]  # one edge

# in series
<S>(a, b) -> <S>(a, m) <T>(m, b) [0.4]
<T>(a, b) -> C(a) x(a, b)
# the end
"""


def opened(text):
    store = Store()
    store.set_grammar(text)
    return Document(store)


def do(document, name_, **details):
    return perform(document, {"do": name_, **details})


def bodies(document):
    return [sketch.body for sketch in document.draft.sketches]


def at_rule(place, text=TEXT):
    document = opened(text)
    document.show(place)
    return document


def test_a_nonterminal_takes_its_rank_from_its_only_rule():
    document = opened(EMPTY_GRAMMAR)
    assert [do(document, "add_node"), do(document, "add_node")] == ["n:a", "n:b"]
    do(document, "toggle_external", node="b")
    do(document, "toggle_external", node="a")
    do(document, "add_edge", nodes=["a", "a"])
    assert document.text == "<S>(b, a) -> edge(a, a)\n"
    do(document, "set_external", node="a", number=1)
    do(document, "add_rule")
    assert bodies(document) == ["<S>(a, b) -> edge(a, a)", "<S>(a, b) ->"]


@pytest.mark.parametrize(
    ("action", "body"),
    [
        ({"do": "label", "key": "n:b", "label": " want-01 "}, 'C(a) x(a, b) "want-01"(b)'),
        ({"do": "label", "key": "a0", "label": ""}, "x(a, b)"),
        ({"do": "label", "key": "a1", "label": ""}, "C(a) edge(a, b)"),
        ({"do": "attach", "key": "a1", "nodes": ["b", "a"]}, "C(a) x(b, a)"),
        ({"do": "add_edge", "nodes": ["b"], "at": [9, 9]}, "C(a) x(a, b) edge(b, c)"),
        ({"do": "add_edge", "nodes": ["a", "b", "a"]}, "C(a) x(a, b) edge(a, b, a)"),
        ({"do": "add_box", "name": None, "nodes": ["b"]}, "C(a) x(a, b) <A>(b)"),
        ({"do": "add_node"}, "C(a) x(a, b) c"),
        ({"do": "delete", "key": "a1"}, "C(a)"),
    ],
)
def test_drawing_changes_the_right_side(action, body):
    document = at_rule(2)
    perform(document, action)
    assert document.sketch.body == f"<T>(a, b) -> {body}"


def test_comments_survive_drawing_and_moving_leaves_the_text_alone():
    document = at_rule(1)
    do(document, "move", key="n:m", at=[100, 70])
    assert document.text == TEXT
    do(document, "delete_rule")
    for comment in ("# heading", "# one edge", "# in series", "# the end"):
        assert comment in document.text


def test_a_half_finished_rule_is_kept_outside_the_grammar():
    document = at_rule(1)
    do(document, "delete", key="n:m")
    assert "# unfinished: <S>(a, b) -> <S>(a) <T>(b) [0.4]" in document.text
    assert len(grammar_from_text(document.text).rules) == 2
    assert document.draft.indices == [0, None, 1]
    assert "A <S> box has 1 tentacle, but <S> has 2 external nodes" in document.draft.what_is_missing(1)[0]
    document = at_rule(1, document.text)
    do(document, "attach", key="a0", nodes=["a", "b"])
    do(document, "attach", key="a1", nodes=["b", "a"])
    assert grammar_from_text(document.text).weights == (0.6, 0.4, 1)


def test_a_grammar_may_have_no_finished_rule():
    document = opened("undirected\n<S>() -> a\n")
    do(document, "add_box", name="S", nodes=["a"])
    assert document.text == "undirected\n# unfinished: <S>() -> <S>(a)\n"
    reopened = opened(document.text)
    do(reopened, "toggle_external", node="a")
    assert reopened.text == "undirected\n<S>(a) -> <S>(a)\n"


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ({"do": "rename_nonterminal", "name": "T", "to": "<U>"}, ["S:edge", "S:SU", "U:Cx"]),
        ({"do": "copy_nonterminal", "name": "S"}, ["S:edge", "S:ST", "T:Cx", "S2:edge", "S2:S2T"]),
        ({"do": "delete_nonterminal", "name": "T"}, ["S:edge", "S:S"]),
        ({"do": "set_start", "name": "T"}, ["T:Cx", "S:edge", "S:ST"]),
        ({"do": "add_nonterminal"}, ["S:edge", "S:ST", "T:Cx", "A:"]),
        ({"do": "add_rule"}, ["S:edge", "S:ST", "S:", "T:Cx"]),
        ({"do": "copy_rule"}, ["S:edge", "S:edge", "S:ST", "T:Cx"]),
        ({"do": "move_rule", "step": 1}, ["S:ST", "S:edge", "T:Cx"]),
    ],
)
def test_rules_and_nonterminals_can_be_rearranged(action, expected):
    document = opened(TEXT)
    perform(document, action)
    rules = grammar_from_text(document.text).rules
    assert [f"{rule.left}:{''.join(atom.label for atom in rule.atoms)}" for rule in rules] == expected
    assert document.text.startswith("# heading\n")


def test_deleting_the_first_rule_keeps_the_start_symbol():
    document = opened("<S>() -> <T>()\n<T>() ->\n<S>() -> a\n")
    do(document, "delete_rule")
    assert bodies(document) == ["<S>() -> a", "<T>() ->"]


def test_a_new_rank_resizes_the_rules_and_flags_the_boxes():
    document = opened(TEXT)
    do(document, "set_rank", name="T", rank=3)
    assert bodies(document)[2] == "<T>(a, b, c) -> C(a) x(a, b)"
    assert document.draft.indices == [0, None, 1]


def test_weights_are_written_as_typed_and_scaled_on_request():
    document = opened(TEXT)
    do(document, "set_weight", weight="1.2")
    assert [sketch.rule.weight for sketch in document.draft.sketches] == [1.2, 0.4, None]
    do(document, "scale_weights")
    assert [sketch.rule.weight for sketch in document.draft.sketches] == pytest.approx([0.75, 0.25, None])


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"do": "set_weight", "weight": "0,5"}, "a point and not a comma"),
        ({"do": "set_weight", "weight": "-1"}, "0 or more"),
        ({"do": "set_weight", "weight": "#1"}, "a weight is a number"),
        ({"do": "add_box", "name": "S", "nodes": ["a", "a"]}, "same node twice"),
        ({"do": "rename_nonterminal", "name": "S", "to": "T"}, "already"),
        ({"do": "rename_node", "node": "a", "to": "b"}, "already"),
        ({"do": "rename_node", "node": "a", "to": "a b"}, "letters, digits"),
        ({"do": "delete", "key": "a7"}, "no longer"),
    ],
)
def test_a_refused_action_changes_nothing(action, cause):
    document = opened(TEXT)
    with pytest.raises(InputError, match=cause):
        perform(document, action)
    assert (document.text, document.can_undo) == (TEXT, False)


@pytest.mark.parametrize(
    ("old", "new", "node", "box"),
    [
        ("[0.4]", "[0.1]", "n:m", "a1"),
        ("<S>(a, m) <T>", "y(a, b) <S>(a, m) <T>", "n:m", "a2"),
        ("<S>(a, m) <T>(m, b)", "<S>(a, k) <T>(k, b)", "n:k", "a1"),
        ("# heading", "<S>(a, b) -> z(a, b)", "n:m", "a1"),
    ],
)
def test_typing_keeps_drawn_positions(old, new, node, box):
    document = at_rule(1)
    do(document, "move", key="n:m", at=[100, 70])
    do(document, "move", key="a1", at=[200, -50])
    document.type_text(TEXT.replace(old, new))
    positions = placed(document.draft.sketches[-2]).positions
    assert (positions[node], positions[box]) == ((100, 70), (200, -50))


def test_a_rule_that_is_cut_and_pasted_keeps_its_positions():
    document = at_rule(1)
    do(document, "move", key="n:m", at=[100, 70])
    line = "<S>(a, b) -> <S>(a, m) <T>(m, b) [0.4]\n"
    document.type_text(TEXT.replace(line, ""))
    document.type_text(TEXT.replace(line, "") + line)
    assert document.draft.sketches[2].positions["n:m"] == (100, 70)


def test_a_mistake_is_kept_through_a_reload_and_stops_drawing():
    document = opened(TEXT)
    document.type_text(TEXT + "<S>(a, b) -> edge(a b)")
    reloaded = Document(
        workspace_from_text(workspace_of(document._store).to_text()).open()[0], document.place
    )
    assert (reloaded.error.line, reloaded.error.column) == (8, 21)
    assert len(bodies(reloaded)) == 3
    with pytest.raises(InputError, match="the text has a mistake"):
        do(reloaded, "add_node")
    do(reloaded, "discard_mistake")
    assert reloaded.text == TEXT
    reloaded.undo()
    assert reloaded.text.endswith("edge(a b)")
    reloaded.undo()
    assert reloaded.text == TEXT


def random_action(rng, document):
    rule, name = document.sketch.rule, rng.choice(list(document.draft.ranks))
    nodes = rng.sample(rule.nodes, rng.randint(0, min(3, len(rule.nodes))))
    atom = f"a{rng.randrange(len(rule.atoms) + 1)}"
    key = rng.choice([atom, *(f"n:{node}" for node in nodes)])
    plain = ["add_node", "add_rule", "copy_rule", "delete_rule", "tidy", "add_nonterminal", "scale_weights"]
    named = ["set_left", "set_start", "copy_nonterminal", "delete_nonterminal"]
    return rng.choice(
        [
            {"do": rng.choice(plain)},
            {"do": rng.choice(named), "name": name},
            {"do": "show", "place": rng.randrange(5)},
            {"do": "set_rank", "name": name, "rank": rng.randrange(4)},
            {"do": "set_directed", "directed": rng.random() < 0.5},
            {"do": "add_box", "name": name, "nodes": nodes},
            {"do": "add_edge", "nodes": nodes or ["a", "a"]},
            {"do": "attach", "key": atom, "nodes": nodes},
            {"do": "toggle_external", "node": rng.choice("abc")},
            {"do": "label", "key": key, "label": rng.choice(["", "x", 'a "#" b'])},
            {"do": "delete", "key": key},
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_after_any_actions_the_text_holds_the_drawing_and_undo_retraces_them(seed):
    rng, document, texts = random.Random(seed), opened(TEXT), []
    for _ in range(150):
        before = document.text, document.draft
        try:
            perform(document, random_action(rng, document))
        except InputError:
            assert (document.text, document.draft) == before
        if document.draft != before[1]:
            texts.append(before[0])
        read = Draft.from_text(document.text)
        assert [(s.rule, s.finished) for s in read.sketches] == [
            (s.rule, s.finished) for s in document.draft.sketches
        ]
        assert read.directed == document.draft.directed
        assert read.line_of(document.place) == document.draft.line_of(document.place)
    last = document.text
    for text in reversed(texts):
        document.undo()
        assert document.text == text
    while document.can_redo:
        document.redo()
    assert document.text == last
