"""Writes the made-up transactions in ``sample_data/laundering``."""

import random

import networkx as nx

import core
from benchmarks.finding import GRAMMAR, Noise, planted_network
from core.files import write_text
from core.resources import SAMPLE_DATA
from core.tables import csv_text

FOLDER = SAMPLE_DATA / "laundering"


def account_numbers(count: int, stream: random.Random) -> list[str]:
    return [f"{number // 1000}-{number % 1000:03}" for number in stream.sample(range(10_000, 100_000), count)]


def amount(data: dict) -> int | str:
    return round(data["amount"]) if "amount" in data else ""


def write_cases(stream: random.Random) -> None:
    """80 schemes. Case 17 has a wire of 20 times its size, and in case 52 a loan goes the wrong way."""
    schemes = core.sample(GRAMMAR, 80, seed=3)
    next(data for *_, data in schemes[16].edges(data=True) if data["label"] == "wire")["amount"] *= 20
    source, target, data = next(edge for edge in schemes[51].edges(data=True) if edge[2]["label"] == "loan")
    schemes[51].remove_edge(source, target)
    schemes[51].add_edge(target, source, **data)
    accounts = iter(account_numbers(sum(map(len, schemes)), stream))
    rows = []
    for number, scheme in enumerate(schemes, 1):
        named = nx.relabel_nodes(scheme, dict(zip(scheme, accounts, strict=False)))
        rows += ((f"C{number}", u, v, data["label"], amount(data)) for u, v, data in named.edges(data=True))
    write_text(FOLDER / "cases.csv", csv_text(("case", "from", "to", "kind", "amount"), rows))


def write_network(stream: random.Random) -> None:
    """Six schemes among 400 accounts and 800 other payments."""
    network, _ = planted_network(Noise(), seed=4, nodes=400, edges=800, schemes=6)
    names = account_numbers(len(network), stream)
    rows = [(names[u], names[v], data["label"], amount(data)) for u, v, data in network.edges(data=True)]
    stream.shuffle(rows)
    write_text(FOLDER / "network.csv", csv_text(("from", "to", "label", "amount"), rows))
    accounts = sorted((names[node], label) for node, label in network.nodes(data="label"))
    write_text(FOLDER / "network_nodes.csv", csv_text(("id", "label"), accounts))


if __name__ == "__main__":
    write_cases(random.Random(1))
    write_network(random.Random(2))
