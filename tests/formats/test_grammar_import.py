import math
import random
from itertools import product

import nltk
import pytest

from core import InputError, grammar_from_text, grammar_to_text, read_grammar, read_graphs
from core.formats.grammar_import import grammar_from_file, import_grammar
from core.formats.sentences import sentence_graph
from core.grammar.api import score
from core.grammar.notation import rule_to_text
from core.resources import SAMPLE_DATA


def imported(text, name="g.txt"):
    grammar, notices = grammar_from_file(name, text.encode())
    assert grammar_from_text(grammar_to_text(grammar)) == grammar
    return grammar, " ".join(notices)


def chances(grammar, sentences):
    scores = score(grammar, [sentence_graph(" ".join(words)) for words in sentences])
    return [0 if each.log_probability is None else math.exp(each.log_probability) for each in scores]


def nltk_chances(text, sentences):
    """The sum over every tree that NLTK's chart parser finds."""
    grammar = nltk.PCFG.fromstring(text)
    weight = {(rule.lhs(), rule.rhs()): rule.prob() for rule in grammar.productions()}
    parser = nltk.ChartParser(grammar)
    return [
        sum(
            math.prod(weight[rule.lhs(), rule.rhs()] for rule in tree.productions())
            for tree in parser.parse(words)
        )
        for words in sentences
    ]


def test_the_bundled_example_matches_nltks_inside_parser():
    source = SAMPLE_DATA / "telescope.pcfg"
    grammar, _ = import_grammar(source)
    sentences = [graph.name.split() for graph in read_graphs(SAMPLE_DATA / "telescope.sentences")]
    parser = nltk.InsideChartParser(nltk.PCFG.fromstring(source.read_text()))
    expected = [sum(tree.prob() for tree in parser.parse(words)) for words in sentences]
    assert min(expected) > 0
    assert chances(grammar, sentences) == pytest.approx(expected, rel=1e-10)
    assert read_grammar(SAMPLE_DATA / "telescope.grammar") == grammar


@pytest.mark.parametrize("seed", range(15))
def test_random_grammars_with_empty_rules_match_nltk(seed):
    """A rule without a word uses only later nonterminals, so that a string has finitely many trees."""
    generator, names, lines = random.Random(seed), "SAB", []
    for place, name in enumerate(names):
        later = generator.choices(names[place + 1 :] or [""], k=generator.randint(1, 3))
        mixed = [[word, *generator.choices(names, k=generator.randint(0, 2))] for word in ("'a'", "'b'")]
        sides = dict.fromkeys(" ".join(generator.sample(side, len(side))).strip() for side in (later, *mixed))
        weights = {1: [1], 2: [0.3, 0.7], 3: [0.5, 0.3, 0.2]}[len(sides)]
        lines.append(f"{name} -> " + " | ".join(f"{s} [{w}]" for s, w in zip(sides, weights, strict=True)))
    text = "\n".join(lines)
    sentences = [words for length in range(3) for words in product("ab", repeat=length)]
    grammar, notices = imported(text)
    assert chances(grammar, sentences) == pytest.approx(nltk_chances(text, sentences), rel=1e-9)
    assert "Empty rules are removed" in notices
    assert grammar.notices == ()


def test_empty_rules_on_a_cycle_match_the_closed_form():
    # The generating function is G = (1 − √(1 − 4p(r + qz))) / 2p.
    p, q, r = 0.3, 0.5, 0.2
    grammar, _ = imported(f"S -> S S [{p}] | 'a' [{q}] | [{r}]")
    root = math.sqrt(1 - 4 * p * r)
    expected = [(1 - root) / (2 * p), q / root, p * q**2 / root**3]
    assert chances(grammar, ["", "a", "aa"]) == pytest.approx(expected, rel=1e-10)


def test_a_symbol_that_nearly_always_vanishes_keeps_its_small_chance():
    grammar, _ = imported("S -> 'a' E [1.0]\nE -> 'b' [0.00000000000000000001] | [1.0]")
    assert chances(grammar, ["ab"]) == pytest.approx([1e-20], rel=1e-9, abs=0)


def test_symbols_that_always_vanish_at_a_double_root():
    grammar, _ = imported("S -> F 'a' E [1.0]\nE -> E E [0.5] | [0.5]\nF -> F F [0.5] | E [0.5]")
    assert (list(map(rule_to_text, grammar.rules)), grammar.weights) == (["<S>(a, b) -> a(a, b)"], (1,))


def test_nltk_notation():
    grammar, _ = imported("% start VP/NP\nN-x -> \"it's\" | '#' # words\nVP/NP->N-x \\\n N-x\n  | 'a'")
    assert (grammar.start, grammar.weights) == ("VP/NP", (0.5,) * 4)
    assert chances(grammar, [["it's", "#"]]) == pytest.approx([0.125])


def test_bolinas_rules_keep_their_nodes_in_order():
    text = "S -> (. :Y$1 x. (. :end) :to x.); 1\nY -> (r.want :arg0 .*2 # first\n :arg1 .*1) | he wants; 0.5"
    grammar, notices = imported(text)
    assert list(map(rule_to_text, grammar.rules)) == [
        "<S>(x1) -> <Y>(x1, n1, n2) end(n2) to(x1, n1)",
        "<Y>(x1, x2, x3) -> want(x1) arg0(x1, x3) arg1(x1, x2)",
    ]
    assert "synchronous" in notices


def test_a_bolinas_grammar_scores_bolinas_graphs(write):
    grammar, _ = imported("S -> (. :a (. :S$)); -1.3862943611198906\nS -> (. :stop); -0.2876820724517809")
    scores = score(grammar, read_graphs(write({"g.graphs": "(. :stop)\n(. :a (. :a (. :stop)))"})))
    assert [math.exp(each.log_probability) for each in scores] == pytest.approx([3 / 4, 3 / 64])


def test_a_bolinas_symbol_of_two_ranks_becomes_two():
    grammar, notices = imported("T -> (. :T$ .);\nT -> (. :a .*);")
    assert grammar.ranks == {"T": 1, "T$2": 2}
    assert "T$2" in notices


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.pcfg", "S -> 'a' [0,5]", "column 10.*with a point"),
        ("g.pcfg", "S -> 'a [1.0]", "never closed"),
        ("g.pcfg", "S -> [1.0]", "only the empty string"),
        ("g.cfg", "A -> 'a' |\nS -> " + "A " * 40, "line 2.*doubles a rule"),
        ("g.hrg", "S -> (. :a .)", "line 1.*semicolon"),
        ("g.hrg", "S -> (. :a);\nS -> (x. :S$ x.);", "line 2.*same node twice"),
        ("g.hrg", "S -> (. :a .*1 :b .*);", "every starred node"),
        ("g.hrg", "S -> the boy;", "NLTK"),
    ],
)
def test_refusals_give_the_reason(name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        imported(text, name)


def test_the_command_and_direct_use(command_json, tmp_path):
    source, output = SAMPLE_DATA / "telescope.pcfg", tmp_path / "t.grammar"
    assert command_json("import-grammar", source, "-o", output)["rules"] == 16
    sentences = SAMPLE_DATA / "telescope.sentences"
    assert command_json("score", output, sentences) == command_json("score", source, sentences)


@pytest.mark.parametrize("printed", [True, False])
def test_symbols_that_treebanks_and_nltk_generate(printed):
    odd = " (: a'\"b) (X 1\\/2)" * printed
    tree = nltk.Tree.fromstring(
        f"(S (NP-SBJ (PRP$ his) (-LRB- -LRB-) (NN dog's) (, ,)) (VP (ADVP|PRT up))"
        f" ('' \") (`` ``) (# #) (. .){odd})"
    )
    tree.collapse_unary(collapsePOS=True)
    tree.chomsky_normal_form(horzMarkov=2, vertMarkov=1)
    induced = nltk.induce_pcfg(nltk.Nonterminal("S"), tree.productions())
    grammar, _ = imported(str(induced) if printed else "\n".join(map(str, induced.productions())))
    assert [(rule.left, [atom.label for atom in rule.atoms]) for rule in grammar.rules] == [
        (str(rule.lhs()), list(map(str, rule.rhs()))) for rule in induced.productions()
    ]
    assert chances(grammar, [tree.leaves()]) == pytest.approx([1])


def test_alternatives_without_a_probability_share_what_is_left():
    grammar, _ = imported("S -> 'a' [0.1] | 'b'|S@$@A | 'd'\nS@$@A -> 'c'", "g.pcfg")
    assert chances(grammar, "abcd") == pytest.approx([0.1, 0.3, 0.3, 0.3])


IRTG = "// cats\ninterpretation i: de.up.ling.irtg.algebra.StringAlgebra\nS! -> r1\n  [i] cat\n"
HRG = '{"terminals": {}, "nonterminals": {"S": {"type": []}}, "start": "S", "rules": []}'


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("g.irtg", IRTG, "Alto"),
        ("g.txt", IRTG, "Alto"),
        ("g.json", HRG, "fggs"),
        ("g.json", f'{{"grammar": {HRG}, "interpretation": {{}}}}', "fggs"),
    ],
)
def test_grammars_of_other_programs_are_named(run_command, write, tmp_path, name, text, named):
    path = write({name: text})
    for command, *more in (["import-grammar", "-o", tmp_path / "o.grammar"], ["check"], ["score", path]):
        result = run_command(command, path, *more)
        assert (result.exit_code, named in result.stderr) == (2, True)
    with pytest.raises(InputError, match=named):
        read_grammar(path)
