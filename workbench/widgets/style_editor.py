"""The Style panel: how each label looks, with a preview."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from core.drawing import draw_graph, to_svg
from core.drawing.looks import COLOURS, MOST_BYTES, SHAPES, LabelStyle, style_from_text, using_style
from core.errors import InputError
from core.files import decode
from core.graphs.hypergraph import PLAIN_EDGE, Edge, Hypergraph
from workbench.canvas import Picture
from workbench.state.store import Store
from workbench.state.visitor import Visitor
from workbench.widgets.controls import button, checkbox, choice, download, number, select, text_box
from workbench.widgets.layout import Label, column, side_panel, toolbar
from workbench.widgets.upload import Upload

_BASES = {"Automatic": "auto", "Molecules": "molecules", "Plain": "plain"}
_COLOURS = {"usual": ""} | {name: name for name in COLOURS if name != "gray"}
_USUAL: dict[str, Any] = {
    "text": "",
    "colour": "",
    "fill": "",
    "shape": "",
    "lines": 0,
    "width": 1,
    "dashed": False,
}
_SETTINGS = {
    "nodes": ("text", "colour", "fill", "shape"),
    "edges": ("text", "colour", "lines", "width", "dashed"),
}
_MOST_LISTED, _MOST_ITEMS_READ = 300, 5_000
_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}

_Key = tuple[str, str]
"""The part of a style, "nodes" or "edges", and a label."""


class StyleEditor:
    """Edits a draft of the store's style. ``apply`` makes it the style of every picture."""

    def __init__(self, visitor: Visitor, apply: Callable[[LabelStyle], None]) -> None:
        self._store, self._apply = visitor.store, apply
        self._filling = False
        self.draft: dict[str, Any] = _spelled_out(self._store.style)
        self.base = choice(_BASES)
        self.label = select("Label", [], **_WIDE)
        self.like = text_box("Looks like the label", help="Such as C, O or double.", **_WIDE)
        self.settings: dict[str, Any] = {
            "text": text_box("Written as", live=True, **_WIDE),
            "colour": select("Colour", _COLOURS, **_WIDE),
            "fill": select("Fill", _COLOURS, **_WIDE),
            "shape": select("Shape", {"usual": ""} | {shape: shape for shape in SHAPES}, **_WIDE),
            "lines": select("Lines", {"usual": 0, "1": 1, "2": 2, "3": 3}, **_WIDE),
            "width": number("Width", 1.0, start=0.2, end=5, step=0.5, **_WIDE),
            "dashed": checkbox("Dashed"),
        }
        self.unwritten = checkbox("No text")
        self.preview = Picture(height=96, max_scale=1.5, animate=False, margin=0, **_WIDE)
        self._note = Label("", "muted")
        self.base.param.watch(self._take_base, "value")
        self.label.param.watch(lambda _: None if self._filling else self._fill(), "value")
        for widget in (self.like, self.unwritten, *self.settings.values()):
            widget.param.watch(self._take_look, "value")
        own = self.settings
        self._look = column(
            toolbar(own["text"], self.unwritten),
            toolbar(own["colour"], own["fill"], own["shape"], own["lines"], own["width"], own["dashed"]),
            styles={"gap": "14px", "flex": "none"},
            **_WIDE,
        )
        self.view = side_panel(
            "Style",
            self.base,
            self.label,
            self.preview,
            self._look,
            self.like,
            toolbar(
                button("Apply to all pictures", lambda: self._apply(self.style), primary=True),
                button("Clear this label", self._clear, variant="text"),
            ),
            self._note,
            toolbar(
                Upload("Open a style", self._open_file, accept=".json", max_bytes=MOST_BYTES),
                download("Save the style", lambda: ("style.json", json.dumps(self.draft, indent=1) + "\n")),
            ),
            width=420,
        )

    @property
    def style(self) -> LabelStyle:
        """The draft, or only its base's name if that says it all."""
        return self.draft if self.draft["nodes"] or self.draft["edges"] else self.draft["base"]

    def open(self) -> None:
        self._list_labels()
        self.view.open = True

    def _list_labels(self) -> None:
        self._known, self._directed = _labels_in(self._store)
        styled = [(part, label) for part in ("nodes", "edges") for label in self.draft[part]]
        keys = sorted({*self._known, *styled[:_MOST_LISTED]}, key=lambda key: (key[0] != "nodes", key[1]))
        self._filling = True
        self.label.options = {f"{part[:-1]} {label}": (part, label) for part, label in keys}
        self._fill()

    def _fill(self) -> None:
        """Show the chosen label's look in the controls."""
        part, label = self.label.value
        entry = self.draft[part].get(label, {})
        look = {} if isinstance(entry, str) else entry
        self._filling = True
        self.base.value, self.like.value = self.draft["base"], entry if isinstance(entry, str) else ""
        self.unwritten.value = look.get("text") == ""
        for name, widget in self.settings.items():
            if name in ("colour", "fill"):  # A file may have any colour.
                widget.options = _COLOURS | ({look[name]: look[name]} if name in look else {})
            widget.value = look.get(name, _USUAL[name])
            widget.visible = name in _SETTINGS[part]
        self._filling = False
        self._show()

    def _take_base(self, event: Any) -> None:
        if not self._filling:
            self.draft = self.draft | {"base": event.new}
            self._show()

    def _take_look(self, _: Any) -> None:
        if self._filling:
            return
        part = self.label.value[0]
        values = {name: self.settings[name].value for name in _SETTINGS[part]}
        look = {name: value for name, value in values.items() if value not in (_USUAL[name], None)}
        self._set(self.like.value.strip() or look | ({"text": ""} if self.unwritten.value else {}))
        self._show()

    def _set(self, entry: str | dict[str, Any]) -> None:
        part, label = self.label.value
        others = {key: value for key, value in self.draft[part].items() if key != label}
        self.draft = self.draft | {part: others | ({label: entry} if entry else {})}

    def _clear(self) -> None:
        self._set({})
        self._fill()

    def _open_file(self, files: dict[str, bytes]) -> None:
        name, content = next(iter(files.items()))
        try:
            self.draft = _spelled_out(style_from_text(decode(content, name)))
        except InputError as error:
            self._note.param.update(text=str(error.within(name)), tone="error")
            return
        self._list_labels()

    def _show(self) -> None:
        self._look.visible = not self.like.value.strip()
        with using_style(self.draft):
            self.preview.svg = to_svg(draw_graph(self._example()))
        applied = self.draft == _spelled_out(self._store.style)
        note = "Every picture and export has this style." if applied else "Your changes are not applied yet."
        self._note.param.update(text=note, tone="muted")

    def _example(self) -> Hypergraph:
        """One edge, with the chosen label among the commonest others."""
        part, label = self.label.value
        node = next((name for kind, name in self._known if kind == "nodes"), None)
        edge = label if part == "edges" else next(name for kind, name in self._known if kind == "edges")
        labels = (label if part == "nodes" else node, node)
        atoms = [Edge(name, (at,)) for at, name in enumerate(labels) if name is not None]
        return Hypergraph(2, (Edge(edge, (0, 1)), *atoms), self._directed)


def _spelled_out(style: LabelStyle) -> dict[str, Any]:
    given = style if isinstance(style, Mapping) else {"base": style}
    return {"base": "auto", "nodes": {}, "edges": {}, **given}


def _labels_in(store: Store) -> tuple[list[_Key], bool]:
    """The commonest labels of the grammar and of the data's first graphs, and whether those are directed."""
    found: Counter[_Key] = Counter()
    directed, data = store.grammar.directed if store.grammar else True, store.dataset
    for index, graph in enumerate(map(data.hypergraph, range(len(data))) if data else ()):
        found.update(_key(edge.label, edge.nodes) for edge in graph.edges)
        directed = graph.directed
        if found.total() + index > _MOST_ITEMS_READ:
            break
    rules = store.grammar.rules if store.grammar else ()
    written = Counter(_key(atom.label, atom.nodes) for rule in rules for atom in rule.terminals)
    keys = list(dict(found.most_common(_MOST_LISTED) + written.most_common(_MOST_LISTED)))
    return keys + [("edges", PLAIN_EDGE)] * all(part == "nodes" for part, _ in keys), directed


def _key(label: str, nodes: tuple[Any, ...]) -> _Key:
    return "nodes" if len(nodes) == 1 else "edges", label
