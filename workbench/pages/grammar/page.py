"""Lays the page out, and keeps its parts, the document and the store in step."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from pathlib import PurePath
from typing import Any

from core import limits
from core.errors import InputError
from core.files import decode, read_text
from core.formats.grammar_import import GRAMMAR_ENDINGS
from core.samples import examples
from workbench.editor import views
from workbench.editor.actions import Action, perform
from workbench.editor.components import GrammarText, NonterminalList, RuleEditor
from workbench.editor.document import EMPTY_GRAMMAR, Document
from workbench.pages.base import MODEL, Page
from workbench.pages.grammar.declarations import Declarations
from workbench.pages.grammar.health import HealthPanel
from workbench.pages.grammar.rule_gallery import RuleGallery
from workbench.state.items import OPENED, Origin
from workbench.state.pages import GrammarState
from workbench.state.results import Inputs
from workbench.state.sources import bundled_origin
from workbench.tasks.importing import imported_text
from workbench.widgets.controls import button, choice, download
from workbench.widgets.layout import card, column, row, toolbar
from workbench.widgets.menu import action_menu
from workbench.widgets.upload import Upload

_GALLERY_WIDTH = 236
_STRIP_HEIGHT = 146
# After these, the canvas holds another drawing even if its place in the list is the same.
_NEW_DRAWING = {"delete_rule", "delete_nonterminal", "set_start", "tidy", "discard_mistake"}


def _text_width(extra: int) -> dict[str, str]:
    """The text's column grows a little with the type."""
    return {"width": f"calc({172 + extra}px + 200px * var(--gw-scale, 1))", "flex": "none"}


class GrammarPage(Page[GrammarState]):
    State, title, group, order = GrammarState, "Grammar", MODEL, 1
    summary = "A rule replaces a nonterminal's box by a small graph, glued in at the numbered nodes."

    def build(self) -> Any:
        self.document = Document(self.store, self.state.place)
        self._refusals, self._acting = 0, False
        self.editor = RuleEditor(self.document, self.act, sizing_mode="stretch_both")
        self.nonterminals = NonterminalList(self.act, sizing_mode="stretch_width")
        self.text = GrammarText(self._act_on_text, sizing_mode="stretch_both")
        self.rules = RuleGallery(self.document, lambda place: self.act({"do": "show", "place": place}))
        self.direction = choice({"Directed": True, "Undirected": False}, value=self.document.draft.directed)
        self.health = HealthPanel(self.visitor, self.result, self._show_rules)
        self.declarations = Declarations(self.visitor, self.document, self.act)
        self._publish()
        self.direction.param.watch(self._choose_direction, "value")
        self.follow(self._take_outside_change, "version")
        self.follow(self.health.likelihood.follow, "grammar", "dataset")
        self.health.likelihood.follow()
        return self._layout()

    def inputs(self) -> Inputs:
        return {"grammar": self.store.grammar_text}

    def _layout(self) -> Any:
        add_rule = button("Add rule", lambda: self.act({"do": "add_rule"}), primary=True)
        add_nonterminal = button(
            "Add nonterminal", lambda: self.act({"do": "add_nonterminal"}), variant="text"
        )
        left = card("Rules", self.rules.view, actions=(add_rule,), width=_GALLERY_WIDTH)

        def widen() -> None:
            """The text takes the gallery's room, so that the canvas keeps its size."""
            left.visible = not left.visible
            right.styles = right.styles | _text_width(0 if left.visible else _GALLERY_WIDTH + 8)
            wider.label = "Wider" if left.visible else "Narrower"

        wider = button("Wider", widen, variant="text")
        right = column(
            self._file_buttons(),
            card("Text", self.text, actions=(wider, self.direction)),
            card("Nonterminals", self.nonterminals, actions=(add_nonterminal,), sizing_mode="stretch_width"),
            card("Health", self.health.findings, actions=(self.declarations.view,), height=_STRIP_HEIGHT),
            sizing_mode="stretch_height",
            styles=_text_width(0),
        )
        samples = card(
            "Samples",
            self.stale_bar,
            self.health.strip,
            actions=self.health.strip_actions,
            height=_STRIP_HEIGHT,
        )
        return row(column(row(left, self.editor), samples), right)

    def _file_buttons(self) -> Any:
        bundled = {example.title: example.file for example in examples("grammar")}
        return toolbar(
            button("New", lambda: self.load(EMPTY_GRAMMAR, "untitled", Origin("new"))),
            Upload(
                "Open", self.open_file, accept=",".join(GRAMMAR_ENDINGS), max_bytes=limits.MODEL_FILE_BYTES
            ),
            action_menu("Examples", bundled, self.open_example, variant="outlined"),
            download(
                "Download",
                lambda: (f"{self.store.grammar_name}.grammar", self.document.text),
                variant="outlined",
            ),
        )

    def open_example(self, file: str) -> None:
        example = next(example for example in examples("grammar") if example.file == file)
        self.load(read_text(example.path), example.path.stem, bundled_origin(example))
        self.visitor.notify(example.description)

    def open_file(self, files: dict[str, bytes]) -> None:
        """A ``.grammar`` file with a mistake opens too, so that it can be corrected here."""
        name, content = next(iter(files.items()))
        if not name.lower().endswith(".grammar"):
            task = partial(imported_text, name, content)
            self.jobs.start("grammar.import", "Importing", task, on_done=partial(self._imported, name))
        elif (text := decode(content, name)).strip():
            self.load(text, PurePath(name).stem)
        else:
            raise InputError("this file is empty", source=name)

    def _imported(self, name: str, result: tuple[str, Sequence[str]]) -> None:
        text, notices = result
        self.load(text, PurePath(name).stem)
        if notices:
            self.visitor.notify(" ".join(notices))

    def load(self, text: str, name: str, origin: Origin = OPENED) -> None:
        """Replace the grammar. Undo brings the old one back."""
        self.store.set_grammar(text, name, origin)

    def act(self, action: Action) -> None:
        place, made, self._acting = self.document.place, None, True
        try:
            made = perform(self.document, action)
        except InputError:
            self._refusals += 1
            raise
        finally:
            self._acting = False
            self._publish(afresh=self.document.place != place or action["do"] in _NEW_DRAWING, made=made)

    def _act_on_text(self, action: Action) -> None:
        if "line" not in action:
            self.act(action)
            return
        document = self.document
        if "text" in action:
            document.type_text(action["text"])
        if not document.error:
            lines = accumulate(len(sketch.rule.lines_above) + 1 for sketch in document.draft.sketches)
            document.show(bisect_left(list(lines), action["line"]))
        self._publish(afresh=True)

    def _choose_direction(self, event: Any) -> None:
        if event.new != self.document.draft.directed:
            self.act({"do": "set_directed", "directed": event.new})

    def _take_outside_change(self) -> None:
        if self.document.behind and not self._acting:
            self.document.follow()
            self._publish(afresh=True)

    def _publish(self, *, afresh: bool = False, made: str | None = None) -> None:
        document = self.document
        self._show_rules(made, afresh)
        self.text.text = document.text
        self.text.view = views.text_view(document) | {"done": self.text.done}
        self.nonterminals.view = views.nonterminals_view(document) | {"refusals": self._refusals}
        self.direction.value = document.draft.directed
        self.declarations.show()
        self.change(place=document.place)
        self.health.follow(None if document.error else document.draft)

    def _show_rules(self, made: str | None = None, afresh: bool = False) -> None:
        self.editor.show(self.health.problems, made=made, afresh=afresh)
        self.rules.show(self.health.problems)
