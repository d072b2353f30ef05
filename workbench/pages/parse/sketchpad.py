"""Drawing a graph by hand. The Grammar page's canvas sees it as the right side of a single rule."""

from collections.abc import Callable
from dataclasses import replace

from core.drawing import Positions
from core.formats.node_link import graph_from_record, graph_to_record
from core.grammar.derivation import Derivation
from core.grammar.rules import Atom, Grammar, Rule
from core.graphs.hypergraph import Hypergraph
from workbench.pages.grammar.components import RuleEditor
from workbench.pages.grammar.model.actions import Action, perform
from workbench.pages.grammar.model.document import EMPTY_GRAMMAR, Document
from workbench.pages.grammar.model.draft import Sketch
from workbench.pages.grammar.model.drawing import node_id, placed
from workbench.tasks.parse.opening import Record

MOST_EDITED = 120
"""A graph with more nodes and edges than this is not put on the canvas."""

_MARGIN = 30


class Sketchpad:
    """Calls ``changed`` with the drawn graph after each change."""

    def __init__(self, grammar: Grammar, changed: Callable[[Record], None]) -> None:
        self._changed = changed
        self._document = Document(EMPTY_GRAMMAR)
        self._blank = self._document.sketch.rule
        self.editor = RuleEditor(self._document, self._act, graph_only=True, sizing_mode="stretch_both")
        self.follow(grammar)

    def follow(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._set(self._document.sketch)

    def load(self, record: Record, positions: Positions) -> None:
        """``positions`` are by the ids of ``graph_diagram``."""
        graph = Hypergraph.from_networkx(graph_from_record(record))
        names = [f"v{node}" for node in range(graph.node_count)]
        atoms = tuple(Atom(label, tuple(names[node] for node in nodes)) for label, nodes in graph.edges)
        attached = {name for atom in atoms for name in atom.nodes}
        rule = replace(
            self._blank, atoms=atoms, loose_nodes=tuple(name for name in names if name not in attached)
        )
        points = [positions[f"n{node}"] for node in range(graph.node_count)]
        xs, ys = [x for x, _ in points] or [0], [y for _, y in points] or [0]
        left, middle = min(xs) - _MARGIN, (min(ys) + max(ys)) / 2
        self._set(
            Sketch(
                rule,
                {node_id(name): (x - left, y - middle) for name, (x, y) in zip(names, points, strict=True)},
            )
        )

    def clear(self) -> None:
        self._set(Sketch(self._blank))
        self._changed(self._record())

    def _set(self, sketch: Sketch) -> None:
        draft = self._document.draft.with_sketch(0, placed(sketch))
        self._document.edit(replace(draft, directed=self._grammar.directed))
        self.editor.show(afresh=True)

    def _act(self, action: Action) -> None:
        self.editor.show(made=perform(self._document, action))
        self._changed(self._record())

    def _record(self) -> Record:
        sketch = placed(self._document.sketch)
        rule: Rule = sketch.rule
        graph = Derivation.from_rules(Grammar((rule,), self._grammar.directed), [0]).to_networkx()
        for node, name in enumerate(rule.nodes):
            x, y = sketch.positions[node_id(name)]
            graph.nodes[node].update(x=x, y=-y)
        return graph_to_record(graph)
