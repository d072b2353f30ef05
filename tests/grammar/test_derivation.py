import math
from collections import Counter
from itertools import islice

import pytest

from core import InputError, grammar_from_text, read_grammar
from core.grammar.derivation import Derivation
from core.grammar.sampling import Sampler
from core.samples import example_path

PAPER = read_grammar(example_path("series_parallel.grammar"))
RUNAWAY = grammar_from_text("<S>() -> <S>() <S>() [0.75]\n<S>() -> a")


def test_a_step_glues_the_right_side_in():
    derivation = Derivation(PAPER).apply(0, 1).apply(2, 0)
    assert derivation.hypergraph.edges == (("edge", (2, 1)),)
    assert [(slot.nonterminal, slot.nodes) for slot in derivation.open_slots] == [("S", (0, 2))]
    assert derivation.log_probability == pytest.approx(math.log(0.2 * 0.6))
    assert not derivation.finished


def test_undo_and_replay_retrace_the_steps():
    derivation = Derivation.from_rules(PAPER, [2, 1, 0, 0, 0])
    stages = list(derivation.replay())
    assert derivation.finished
    assert stages[0] == Derivation(PAPER)
    assert [stage.undo() for stage in stages[1:]] == stages[:-1]


def test_rules_are_listed_in_pre_order_whatever_the_order_of_steps():
    derivation = Derivation(PAPER).apply(0, 1).apply(2, 0).apply(1, 2).apply(4, 0).apply(3, 0)
    assert derivation.rules == (1, 2, 0, 0, 0)


@pytest.mark.parametrize(("slot", "rule"), [(0, 1), (5, 1), (1, 0), (1, 9)])
def test_impossible_steps_are_refused(slot, rule):
    started = Derivation(grammar_from_text("<S>() -> <T>()\n<T>() -> a")).apply(0, 0)
    with pytest.raises(InputError):
        started.apply(slot, rule)


def test_derivations_are_drawn_with_their_probabilities():
    counts = Counter(derivation.rules for derivation in islice(Sampler(PAPER, seed=1), 5000))
    for rules, chance in {(0,): 0.6, (1, 0, 0): 0.072, (2, 0, 0): 0.072}.items():
        assert counts[rules] / 5000 == pytest.approx(chance, abs=4 * math.sqrt(chance / 5000))


def test_a_seed_repeats_the_draws():
    first, again, other = (list(islice(Sampler(PAPER, seed=seed), 30)) for seed in (1, 1, 2))
    assert first == again != other


def test_draws_past_the_limit_are_counted():
    sampler = Sampler(RUNAWAY, seed=0, size_limit=1)
    assert all(derivation.finished for derivation in islice(sampler, 1000))
    assert 1000 / (1000 + sampler.redrawn) == pytest.approx(3 / 4, abs=0.03)


def test_hopeless_grammars_are_refused():
    with pytest.raises(InputError, match="never finish"):
        Sampler(grammar_from_text("<S>() -> <S>()")).draw()
    with pytest.raises(InputError, match="size limit"):
        Sampler(grammar_from_text("<S>() -> a b c"), size_limit=2).draw()


def test_finishing_keeps_the_steps_so_far():
    started = Derivation(PAPER).apply(0, 1).apply(2, 2)
    for seed in range(20):
        finished = Sampler(PAPER, seed=seed).finish(started)
        assert finished.finished
        assert finished.steps[:2] == started.steps
