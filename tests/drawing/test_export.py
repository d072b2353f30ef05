import shutil
import subprocess
from xml.etree import ElementTree

import networkx as nx
import pytest

import core
from core.drawing.tikz import latex_text

ODD_LABELS = ["<b>x</b>", "=1+1", r"$\alpha_1$", "Zoë", "50% & #1 {~^}", "</script>"]
ODD_GRAMMAR = "".join(
    f'<S>(a, b) -> "{label}"(a, m) <S>(m, b) face(a, m, b) loop(m, m)\n'.replace("\\", "\\\\")
    for label in ODD_LABELS
)
ODD_GRAMMAR += "<S>(a, b) -> edge(a, b) [0.9]\n"


def drawable(kind):
    grammar = core.grammar_from_text(ODD_GRAMMAR)
    derivation = core.Derivation.from_rules(grammar, range(len(grammar.rules)))
    return {
        "grammar": lambda: grammar,
        "derivation": lambda: derivation,
        "graph": derivation.to_networkx,
        "graphs": lambda: [derivation.to_networkx(), nx.DiGraph()],
        "fit": lambda: core.fit(grammar, [derivation.to_networkx()]),
    }[kind]()


@pytest.mark.parametrize("kind", ["grammar", "derivation", "graph", "graphs", "fit"])
def test_labels_stay_text_in_svg(kind, tmp_path):
    core.export(drawable(kind), tmp_path / "out.SVG")
    root = ElementTree.parse(tmp_path / "out.SVG").getroot()
    assert set(ODD_LABELS) <= {text.text for text in root.iterfind(".//{*}text")}
    assert "var(" not in ElementTree.tostring(root, encoding="unicode")


@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "pdftotext"])), reason="LaTeX is not installed")
@pytest.mark.parametrize("kind", ["grammar", "derivation", "graph"])
def test_tikz_compiles_to_one_page_with_the_labels_as_written(kind, tmp_path):
    core.export(drawable(kind), tmp_path / "out.tex")
    compiled = subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "out.tex"],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    assert "(1 page" in compiled.stdout, compiled.stdout
    text = subprocess.check_output(["pdftotext", "out.pdf", "-"], cwd=tmp_path, text=True)
    assert [label for label in ODD_LABELS[:4] if label not in text] == []


def test_tikz_escapes_commands_and_names_letters_that_latex_lacks():
    assert "\\input" not in latex_text(r"\input{x}")
    assert latex_text("字") == r"\texttt{U+5B57}"


def test_a_mixture_is_drawn_class_by_class(tmp_path):
    model = core.read_mixture(core.example_path("mixtures/drawings.json"))
    core.export(model, tmp_path / "model.svg")
    texts = {text.text for text in ElementTree.parse(tmp_path / "model.svg").iterfind(".//{*}text")}
    assert {f"class {name}" for name in model.classes} <= texts


def test_an_unknown_ending_is_refused_and_nothing_is_written(tmp_path):
    for name in "rules.png", "rules.html":
        with pytest.raises(core.InputError, match=r"must end in \.svg or \.tex"):
            core.export(drawable("grammar"), tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_the_command_draws_chosen_rules_graphs_and_derivations(run_command, tmp_path):
    grammar, out = core.example_path("series_parallel.grammar"), tmp_path / "out.svg"
    run_command("export", grammar, "--only", "2", "-o", out)
    assert "rule 2, weight 0.2" in out.read_text() and "rule 1" not in out.read_text()
    run_command("export", grammar, "--derive", "2,1,1", "-o", out)
    assert "step 3: rule 1" in out.read_text()
    graphs = core.example_path("mixtures/planted.jsonl")
    assert run_command("export", graphs, "--only", "1 2", "-o", out).exit_code == 0
    for arguments, cause in [
        ((grammar, "--only", "4"), "there is no rule 4"),
        ((grammar, "--only", "x"), "give numbers"),
        ((grammar, "--derive", "1,1"), "series_parallel.grammar"),
        ((graphs,), "at most 100 graphs"),
    ]:
        result = run_command("export", *arguments, "-o", out)
        assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr


def test_the_graph_of_an_unfinished_derivation_keeps_its_boxes(run_command, tmp_path):
    grammar, out = core.example_path("series_parallel.grammar"), tmp_path / "out.svg"
    run_command("export", grammar, "--derive", "2,1,3", "--last-stage", "-o", out)
    assert 'aria-label="3 nodes, 1 edge, 2 nonterminals"' in out.read_text()
    assert out.read_text().count('class="gw-box"') == 2
    assert run_command("export", grammar, "--last-stage", "-o", out).exit_code == 2


def test_the_command_draws_a_mixture(run_command, tmp_path):
    path, out = core.example_path("mixtures/drawings.json"), tmp_path / "out.svg"
    first, second, *_ = core.read_mixture(path).classes
    run_command("export", path, "--only", "2", "-o", out)
    assert f"class {second}<" in out.read_text() and f"class {first}<" not in out.read_text()
