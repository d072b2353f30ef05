"""Drawing a graph by hand. The Grammar page's canvas sees it as the right side of a single rule."""

from collections.abc import Callable
from dataclasses import replace

from core.formats.node_link import graph_from_record, graph_to_record
from core.grammar.derivation import Derivation
from core.grammar.rules import Atom, Grammar, Rule
from core.graphs.hypergraph import Hypergraph
from workbench.editor.actions import Action, perform
from workbench.editor.components import RuleEditor
from workbench.editor.document import Document
from workbench.editor.draft import Sketch
from workbench.editor.drawing import node_id, placed
from workbench.state.store import Store
from workbench.tasks.parse.opening import GraphPreview, Record

_MOST_EDITED = 120
"""A graph with more nodes and edges than this is not put on the canvas."""

_MARGIN = 30
_BLANK = Rule("S", ())


class Sketchpad:
    """Starts from the graph that is ``seen``, and calls ``changed`` with the drawn one after each change."""

    def __init__(
        self, grammar: Grammar, seen: GraphPreview | None, changed: Callable[[Record], None]
    ) -> None:
        self._changed = changed
        self._scratch = Store()
        self._document = Document(self._scratch)
        self.editor = RuleEditor(self._document, self._act, graph_for=grammar, sizing_mode="stretch_both")
        if seen and 0 < seen.size <= _MOST_EDITED:
            self._set(_sketch(seen))
        self.follow(grammar)

    def follow(self, grammar: Grammar) -> None:
        """The grammar decides whether edges have a direction, and Undo must not change that."""
        self.editor.graph_for = grammar
        self._document.edit(replace(self._document.draft, directed=grammar.directed))
        self._scratch.undo_steps = self._scratch.redo_steps = ()
        self.editor.show(afresh=True)

    def clear(self) -> None:
        self._set(Sketch(_BLANK))
        self.editor.show(afresh=True)
        self._changed(self._record())

    def _set(self, sketch: Sketch) -> None:
        self._document.edit(self._document.draft.with_sketch(0, placed(sketch)))

    def _act(self, action: Action) -> None:
        self.editor.show(made=perform(self._document, action))
        self._changed(self._record())

    def _record(self) -> Record:
        sketch = placed(self._document.sketch)
        grammar = Grammar((sketch.rule,), self._document.draft.directed)
        graph = Derivation.from_rules(grammar, [0]).to_networkx()
        for node, name in enumerate(sketch.rule.nodes):
            x, y = sketch.positions[node_id(name)]
            graph.nodes[node].update(x=x, y=-y)
        return graph_to_record(graph)


def _sketch(seen: GraphPreview) -> Sketch:
    graph = Hypergraph.from_networkx(graph_from_record(seen.record))
    names = [f"v{node}" for node in range(graph.node_count)]
    atoms = tuple(Atom(label, tuple(names[node] for node in nodes)) for label, nodes in graph.edges)
    attached = {name for atom in atoms for name in atom.nodes}
    rule = replace(_BLANK, atoms=atoms, loose_nodes=tuple(name for name in names if name not in attached))
    xs, ys = zip(*(seen.positions[f"n{node}"] for node in range(graph.node_count)), strict=True)
    left, middle = min(xs) - _MARGIN, (min(ys) + max(ys)) / 2
    places = zip(names, xs, ys, strict=True)
    return Sketch(rule, {node_id(name): (x - left, y - middle) for name, x, y in places})
