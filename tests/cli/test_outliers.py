import csv
import json

import core
from tests.outliers.cases import LAUNDERING, scheme


def test_a_fitted_file_judges_its_own_graphs_without_their_counts(run_command, tmp_path):
    graphs = [scheme(f"case {at}", wires=[40_000 + 1_000 * at]) for at in range(12)]
    for at, graph in enumerate(graphs):
        graph.edges["A-101", "B-1", 0]["amount"] += 100 * at
        graph.edges["B-2", "A-101", 0]["amount"] -= 900 * at
    graphs[5] = scheme("=large", wires=[900_000])
    start, data, fitted, saved = (tmp_path / name for name in ("a.grammar", "a.jsonl", "b.grammar", "b.csv"))
    core.write_grammar(LAUNDERING, start)
    core.write_graphs(graphs, data)
    assert run_command("fit", start, data, "-o", fitted).exit_code == 0
    rows = json.loads(run_command("outliers", fitted, data, "--seed", "3", "-o", saved, "--json").stdout)[
        "graphs"
    ]
    assert all(row["in_training"] for row in rows)
    assert (rows[5]["rank"], rows[5]["oddities"][0]["edges"]) == (1, [["B-1", "B-2"]])
    assert rows[5]["p_value"] < 1e-9  # With its own amount in the line, it would be 3.3 deviations out.
    first = next(csv.DictReader(saved.read_text(encoding="utf-8").splitlines()))
    assert (first["graph"], first["name"], first["reason"]) == ("6", "'=large", rows[5]["reason"])
    assert "each judged without its own counts" in run_command("outliers", fitted, data).stdout
    assert "b.grammar" in run_command("outliers", fitted, data, "--class", "A").stderr
