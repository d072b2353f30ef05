"""Crossings and overlaps in our pictures, beside Graphviz's dot and neato.

    python -m benchmarks.pictures [--count 100] [FILE ...]

It draws the bundled collections, samples of the bundled grammars, and each FILE of graphs. Graphviz gets the
same nodes at the same sizes, and the same captions. One measure judges the finished shapes of all three.
"""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import pygraphviz

from core.drawing import Diagram, Scene, draw_diagram, graph_diagram
from core.drawing.diagram import SMALL_SIZE
from core.drawing.scene import Bezier, Box, Element, Shape, Text, text_width
from core.formats.collection import read_collection
from core.formats.grammar_file import read_grammar
from core.grammar.sampling import Sampler
from core.graphs.hypergraph import Hypergraph
from core.samples import examples
from tests.drawing.geometry import Measured, graph_ends

_INCH = 72
_LARGEST_SAMPLE = 150


def by_graphviz(program: str, diagram: Diagram) -> Scene:
    """Its own splines and places for captions. ``neato`` is asked to keep nodes apart and edges off them."""
    graph = pygraphviz.AGraph(directed=True, strict=False, splines="true", overlap="false")
    for key, (width, height) in diagram.sizes.items():
        size = {"width": max(width, 4) / _INCH, "height": max(height, 4) / _INCH}
        graph.add_node(key, label="", shape="box", fixedsize="true", **size)
    for wire in diagram.all_wires:
        cell = f'<td fixedsize="true" width="{text_width(wire.text, SMALL_SIZE) + 3:.0f}" height="13"></td>'
        label = f'<<table border="0" cellspacing="0" cellpadding="0"><tr>{cell}</tr></table>>'
        graph.add_edge(wire.tail, wire.head, key=wire.id, dir="none", label=label if wire.text else "")
    graph.layout(program)
    elements = []
    for wire in diagram.all_wires:
        drawn = graph.get_edge(wire.tail, wire.head, key=wire.id).attr
        shapes: list[Shape] = [Bezier(tuple(map(_point, drawn["pos"].split())))]
        if wire.text:
            shapes.append(Text(_point(drawn["lp"]), wire.text, SMALL_SIZE, halo=True))
        elements.append(Element(wire.id, "edge", 0j, tuple(shapes)))
    for key, (width, height) in diagram.sizes.items():
        centre = _point(graph.get_node(key).attr["pos"])
        box = Box(centre, max(width, 4), max(height, 4), max(height, 4) / 2, "none")
        elements.append(Element(key, "node", centre, (box,)))
    return Scene(tuple(elements))


def _point(text: str) -> complex:
    x, y = text.split(",")
    return complex(float(x), -float(y))


METHODS: dict[str, Callable[[Diagram], Scene]] = {
    "ours": draw_diagram,
    "dot": partial(by_graphviz, "dot"),
    "neato": partial(by_graphviz, "neato"),
}


def collections(files: tuple[Path, ...], count: int) -> Iterator[tuple[str, list[Hypergraph]]]:
    for example in examples("grammar"):
        sampler = Sampler(read_grammar(example.path), seed=0, size_limit=_LARGEST_SAMPLE)
        yield f"samples of {example.file}", [sampler.draw().hypergraph for _ in range(count)]
    for path in (*(example.path for example in examples("graphs")), *files):
        graphs = read_collection(path).graphs
        chosen = random.Random(0).sample(graphs, min(count, len(graphs)))
        yield path.name, [Hypergraph.from_networkx(graph) for graph in chosen]


def counts(graphs: list[Hypergraph], method: Callable[[Diagram], Scene]) -> Counter[str]:
    total: Counter[str] = Counter()
    for graph in graphs:
        started = time.process_time()
        scene = method(graph_diagram(graph))
        total["microseconds"] += round(1e6 * (time.process_time() - started))
        measured = Measured(scene, graph_ends(graph))
        total.update(crossings=measured.crossings(), overlaps=sum(measured.faults().values()))
    return total


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=100, show_default=True, help="Graphs from each collection.")
def main(files: tuple[Path, ...], count: int) -> None:
    click.echo(f"| Crossings, overlaps | Graphs | {' | '.join(METHODS)} | Our ms a graph |")
    for name, graphs in collections(files, count):
        totals = [counts(graphs, method) for method in METHODS.values()]
        cells = " | ".join(f"{total['crossings']}, {total['overlaps']}" for total in totals)
        click.echo(
            f"| {name} | {len(graphs)} | {cells} | {totals[0]['microseconds'] / len(graphs) / 1e3:.0f} |"
        )


if __name__ == "__main__":
    main()
