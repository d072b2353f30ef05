import random
from dataclasses import replace

import pytest

from core import InputError, grammar_from_text, grammar_to_text, read_grammar
from core.grammar.rules import Atom, Grammar, Rule
from core.samples import examples

COMMENTED = """\
# Title
undirected  # both ways

<S>() -> "want-01 # not a comment"(a) <S2>(a) m [2.5e-1]  # first
<S>() ->
# About S2
<S2>(a) -> S(a) face(a, a, b)

# The end
"""


def weights_of(*written):
    return grammar_from_text("\n".join(f"<S>() -> a {weight}" for weight in written))


def test_every_part_of_a_rule_is_read():
    grammar = grammar_from_text(COMMENTED)
    assert not grammar.directed
    assert grammar.rules[0] == Rule(
        "S", (), (Atom("want-01 # not a comment", ("a",)), Atom("S2", ("a",), True)), ("m",), 0.25
    )
    assert grammar.weights == (0.25, 0.75, 1.0)


def test_an_unchanged_grammar_is_written_as_it_was_read():
    assert grammar_to_text(grammar_from_text(COMMENTED)) == COMMENTED


def test_new_weights_keep_comments_and_full_precision():
    text = grammar_to_text(grammar_from_text(COMMENTED).with_weights([1 / 3, 2 / 3, 1]))
    assert grammar_from_text(text).weights == (1 / 3, 2 / 3, 1.0)
    assert [line.split("#")[-1] for line in text.splitlines() if "#" in line] == [
        line.split("#")[-1] for line in COMMENTED.splitlines() if "#" in line
    ]


@pytest.mark.parametrize("directed", [True, False])
def test_switching_direction_is_written(directed):
    for text in (COMMENTED, "<S>(a) -> a"):
        changed = replace(grammar_from_text(text), directed=directed)
        assert grammar_from_text(grammar_to_text(changed)).directed == directed


@pytest.mark.parametrize(
    "label", ["<b>x</b>", "=1+1", r"$\alpha_1$", "Zoë", 'a"b\\', "two\nlines", "", "\\u000a"]
)
def test_any_label_survives(label):
    grammar = Grammar((Rule(label, ("a",), (Atom(label, ("a",)), Atom(label, ("a",), True))),))
    assert grammar_from_text(grammar_to_text(grammar)) == grammar


def test_windows_files_read_the_same():
    assert grammar_from_text("\ufeff" + COMMENTED.replace("\n", "\r\n")) == grammar_from_text(COMMENTED)


@pytest.mark.parametrize(
    ("written", "expected", "noticed"),
    [
        (["", ""], [0.5, 0.5], False),
        (["[0.4]", "", ""], [0.4, 0.3, 0.3], False),
        (["[0.75]", "[0.25]", ""], [0.5, 1 / 6, 1 / 3], True),
        (["[3]", "[1]"], [0.75, 0.25], True),
        (["[1e308]", "[1e308]"], [0.5, 0.5], True),
        (["[0]", "[0]"], [0.5, 0.5], True),
        (["[0.1]"] * 10 + [""], [1 / 11] * 11, True),
    ],
)
def test_weights_are_shared_out(written, expected, noticed):
    grammar = weights_of(*written)
    assert grammar.weights == pytest.approx(expected)
    assert bool(grammar.notices) == noticed


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ("<X>(a, a) -> ", 8, "same node twice"),
        ("<X>(a) -> <S>(a)", 11, "1 node here but 2"),
        ("S(a) -> x(a)", 1, "angle brackets"),
        ("<X>(a) x(a)", 8, "->"),
        ("<X>(a) -> want-01(a)", 15, "double quotes"),
        ('<X>(a) -> "open(a)', 11, "never closed"),
        ("<X>(a) -> “b”(a)", 11, "straight double quotes"),
        ("<X>(a) -> x(a) [0,5]", 16, "point"),
        ("<X>(a) -> x(a) [-1]", 16, "0 or more"),
        ("<X>(a) -> x(a) [nan]", 16, "number"),
        ("<X>(a) -> x(a) 0.5", 16, "square brackets"),
        ("<X>(a) -> x(a", 14, "closing"),
        ("<X>(a) -> x(a) | y(a)", 16, "line of its own"),
    ],
)
def test_errors_point_at_the_mistake(line, column, cause):
    with pytest.raises(InputError, match=cause) as caught:
        grammar_from_text(f"<S>(a, b) -> edge(a, b)\n{line}\n")
    assert (caught.value.line, caught.value.column) == (2, column)
    assert str(caught.value).splitlines()[-1].index("^") == column + 1


def test_bundled_grammars_are_clean():
    for example in examples("grammar"):
        assert read_grammar(example.path).notices == ()


def test_damaged_text_gives_a_grammar_or_our_error():
    generator, outcomes = random.Random(0), set()
    for _ in range(3000):
        letters = list(COMMENTED)
        for _ in range(generator.randint(1, 4)):
            letters[generator.randrange(len(letters))] = generator.choice(["", *'<>()[],"\\#-.e1 \n\0é²'])
        try:
            grammar = replace(grammar_from_text("".join(letters)))
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert grammar_from_text(grammar_to_text(grammar)) == grammar
    assert outcomes == {"read", "refused"}
