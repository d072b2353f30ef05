"""Pictures for slides and papers, from the current work."""

from collections.abc import Callable
from functools import partial
from typing import Any

from core.drawing.figures import export_text
from core.errors import InputError
from core.formats.mixture_file import mixture_from_text
from workbench.jobs.worker import Task
from workbench.state.pages import STATES, LearnState, RunState
from workbench.state.readings import parsed_graph, shown_derivation, shown_run
from workbench.state.visitor import Visitor
from workbench.tasks.export import rule_file, run_file, stage_file, tree_file
from workbench.tasks.mixture_models import file_text
from workbench.widgets.controls import button, choice, integer, select
from workbench.widgets.layout import Label, side_panel
from workbench.widgets.script_panel import ScriptPanel

_SUBJECTS = {
    "All rules": "rules",
    "One rule": "rule",
    "The derivation, step by step": "derivation",
    "The derivation tree": "tree",
    "The derived graph": "derived graph",
    "The Parse page's graph": "parsed graph",
    "One graph of the data": "graph",
    "The EM run": "EM run",
    "The mixture": "mixture",
}
_FOR_PAGE = {"derive": "derivation", "parse": "parsed graph", "learn": "EM run", "mixture": "mixture"}
_FORMS = {"SVG": ".svg", "TikZ": ".tex", "HTML": ".html"}
_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}


class ExportMenu:
    """``save(filename, text)`` hands a file to the browser."""

    def __init__(self, visitor: Visitor, save: Callable[[str, str], None]) -> None:
        self._visitor, self._store, self._save = visitor, visitor.store, save
        self._subject = select("What", _SUBJECTS, **_WIDE)
        self._number = integer("Number", 1, start=1, **_WIDE)
        self._form = choice(_FORMS)
        self._subject.param.watch(self._offer_forms, "value")
        self._offer_forms()
        self._scripts = ScriptPanel(visitor)
        self.view = side_panel(
            "Export",
            self._subject,
            self._number,
            self._form,
            button("Save the file", self._export, primary=True),
            Label(
                "TikZ is for LaTeX. A derivation or an EM run can also be one HTML file that plays "
                "by itself. Each plot has its own CSV button.",
                "muted",
            ),
            self._scripts.view,
        )

    def open(self) -> None:
        self._subject.value = _FOR_PAGE.get(self._store.page, self._subject.value)
        store = self._store
        state = store.state(STATES[store.page])
        run = store.library.items.get(state.run) if isinstance(state, RunState) else None
        self._scripts.show(run or (store.library.item(store.dataset) if store.page == "data" else None))
        self.view.open = True

    def _offer_forms(self, *_: Any) -> None:
        subject = self._subject.value
        forms = {
            name: end for name, end in _FORMS.items() if end != ".html" or subject in ("derivation", "EM run")
        }
        self._form.param.update(
            options=forms, value=self._form.value if self._form.value in forms.values() else ".svg"
        )
        self._number.visible = subject in ("rule", "graph")

    def _export(self) -> None:
        subject, number = self._subject.value, self._number.value or 1
        owners = {"graph": "", "mixture": self._store.mixture.name if self._store.mixture else ""}
        name = f"{owners.get(subject, self._store.grammar_name)} {subject}".strip()
        filename = name + (f" {number}" if self._number.visible else "") + self._form.value
        task = partial(self._maker(subject, number - 1), filename)
        self._visitor.jobs.start("export", "Exporting", task, on_done=partial(self._save, filename))

    def _maker(self, subject: str, index: int) -> Task:
        store = self._store
        if subject == "mixture":
            model = _needed(store.mixture, "there is no mixture yet. Learn or open one on the Mixture page")
            return partial(export_text, mixture_from_text(file_text(model.parts)))
        if subject == "graph":
            data = _needed(store.dataset, "there is no data yet. Choose some on the Data page")
            _needed(index < len(data), f"the data's last graph is number {len(data):,}")
            return partial(export_text, data.graph(index))
        if subject == "parsed graph":
            return partial(
                export_text, _needed(parsed_graph(store), "choose a graph on the Parse page first")
            )
        if subject == "EM run":
            run = _needed(shown_run(store, LearnState), "there is no EM run yet. Start one on the Learn page")
            return partial(run_file, run[1].options["grammar_text"], run[2])
        grammar = store.require_grammar()
        if subject == "rule":
            _needed(index < len(grammar.rules), f"the last rule is number {len(grammar.rules)}")
            return partial(rule_file, grammar, index)
        if subject == "rules":
            return partial(export_text, grammar)
        derivation = _needed(shown_derivation(store), "make a derivation on the Derive page first")
        if subject == "tree":
            return partial(tree_file, derivation)
        return partial(export_text if subject == "derivation" else stage_file, derivation)


def _needed(value: Any, otherwise: str) -> Any:
    if value is None or value is False or value in ([], ()):
        raise InputError(otherwise)
    return value
