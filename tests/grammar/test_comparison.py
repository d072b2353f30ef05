import json
import random
from dataclasses import replace

import pytest

import core
from core.grammar.comparison import matching_rules
from core.samples import examples


def changes(first, second):
    found = core.compare_grammars(core.grammar_from_text(first), core.grammar_from_text(second))
    return [pair.change for pair in found.rules]


@pytest.mark.parametrize("example", examples("grammar"), ids=lambda example: example.file)
def test_order_and_names_make_no_difference(example):
    grammar, rng = core.read_grammar(example.path), random.Random(0)

    def disguised(rule, weight):
        name = dict(
            zip(rule.nodes, rng.sample([f"n{n}" for n in range(50)], len(rule.nodes)), strict=True)
        ).get
        atoms = [replace(atom, nodes=tuple(map(name, atom.nodes))) for atom in rule.atoms]
        rng.shuffle(atoms)
        external, loose = (tuple(map(name, nodes)) for nodes in (rule.external, rule.loose_nodes))
        return replace(rule, external=external, loose_nodes=loose, atoms=tuple(atoms), weight=weight)

    first, *others = map(disguised, grammar.rules, grammar.weights)
    found = core.compare_grammars(grammar, replace(grammar, rules=(first, *reversed(others))))
    assert ({pair.change for pair in found.rules}, found.others) == ({"same"}, ())
    assert [pair.second for pair in found.rules] == [0, *range(len(others), 0, -1)]


@pytest.mark.parametrize(
    ("second", "same"),
    [
        ("<S>(a, b) -> x(a, m) <T>(m, b)", True),
        ("<S>(a, b) -> x(m, a) <T>(m, b)", False),
        ("<S>(a, b) -> x(a, m) <T>(b, m)", False),
        ("<S>(b, a) -> x(a, m) <T>(m, b)", False),
        ("<S>(a, b) -> x(a, m) T(m, b)", False),
        ("<S>(a, b) -> x(a, m) <T>(m, b) loose", False),
    ],
)
def test_directions_and_kinds_of_terms_do(second, same):
    assert changes("<S>(a, b) -> x(a, m) <T>(m, b)", second) == (["same"] if same else ["removed", "added"])


def test_undirected_edges_are_the_same_either_way_round():
    assert changes("undirected\n<S>(a) -> x(a, m)", "undirected\n<S>(a) -> x(m, a)") == ["same"]


def test_repeated_rules_are_paired_in_order():
    old, new = map(
        core.grammar_from_text, ["<S>() -> a\n<S>() -> x(a)\n<S>() -> b", "<S>() -> x(b)\n<S>() -> c"]
    )
    assert matching_rules(old, new) == [1, 0, None]


def test_the_command_lists_every_difference(run_command, tmp_path):
    (tmp_path / "a.grammar").write_text("<S>() -> a [0.5]\n<S>() -> x(a)")
    (tmp_path / "b.grammar").write_text("undirected\n<S>() -> a [0.25]\n<S>() -> y(a)")
    printed = json.loads(
        run_command("compare", tmp_path / "a.grammar", tmp_path / "b.grammar", "--json").stdout
    )
    assert [rule["change"] for rule in printed["rules"]] == ["reweighted", "removed", "added"]
    assert printed["others"] == ["Only the second is undirected."]
