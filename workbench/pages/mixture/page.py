"""Learn mixtures step by step, look at their components, and edit them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from core.errors import InputError
from core.mixture.learning.ensemble import describe_sizes
from core.numbers import plural
from workbench.canvas import Card, Gallery, Picture
from workbench.jobs.latest import LatestJob
from workbench.mixtures.base import MixtureBasePage
from workbench.mixtures.models import ModelPicker
from workbench.pages.base import MODEL
from workbench.pages.mixture.clusters import Clusters
from workbench.pages.mixture.curves import MixtureCurves
from workbench.pages.mixture.editor import Editor
from workbench.pages.mixture.settings import AttributeList, option_widgets
from workbench.runs.mixture import MixtureRun
from workbench.state.pages import MixtureState
from workbench.tasks.mixture_learning import Edit, parts_at
from workbench.tasks.mixture_models import Parts, file_text
from workbench.tasks.mixture_views import (
    COMPONENTS_SHOWN,
    ModelView,
    Survey,
    cluster_members,
    model_view,
    survey,
    thumbnail,
)
from workbench.widgets.controls import button, choice, download
from workbench.widgets.data_picker import DataPicker
from workbench.widgets.layout import Label, card, column, drawer, row, toolbar
from workbench.widgets.transport import run_controls

_CURVES, _CLUSTERS, _ATTRIBUTES = "Curves", "Clusters", "Attributes"
_GUIDE = """\
A component is a graph whose nodes and edges are each present by chance: the fainter, the rarer. \
With coordinates, a node stands at its mean, in a halo one deviation wide.

Run starts each class with too many components and nodes. EM fits them, and then whatever does not \
shorten the message (the cost of the model plus that of the data) is pruned. With classes, cross-validation \
then takes a richer ensemble if that classifies better.

Afterwards, the Debug page shows which graphs the model gets wrong, and why."""


class MixturePage(MixtureBasePage[MixtureState]):
    """It accepts the request ``learn=True``, which starts a new run."""

    State, title, group, order = MixtureState, "Mixture", MODEL, 4
    live = False
    run: MixtureRun
    summary = "Learn a mixture for each class. Click a node, an edge or a component's title to change it."

    def arrange(self) -> tuple[Any, Any]:
        self.model: ModelView | None = None
        self.survey: Survey | None = None
        self._surveyed: tuple[Any, ...] = ()
        self._real: tuple[Any, ...] = ()
        self._members: Sequence[int] = ()
        self._sample_seed = self._first = 0
        self._clustered: tuple[Any, ...] = ()
        self._options = option_widgets(self)
        self.run = MixtureRun(self.visitor)
        self._drawing = LatestJob(self.jobs, "mixture.draw", "Drawing", self._fail, frames=True)
        self._surveying = LatestJob(
            self.jobs, "mixture.survey", "Choosing attribute models", self._survey_failed
        )
        self._clustering = LatestJob(self.jobs, "mixture.cluster", "Clustering", self._cluster_failed)
        body = row(self._class_list(), column(self._components(), self._samples(), grow=1.3), self._side())
        self.run.param.watch(self._steps_changed, ["count", "restarted"])
        self.run.param.watch(self._position_changed, "position")
        self.run.param.watch(lambda _: self._cluster(), "status")
        self._plot()
        advanced = drawer(
            "Advanced",
            DataPicker(self.visitor, "validation", label="Validation", width=185),
            *self._options.values(),
            button("Resume from the current model", lambda: self.run.resume_from(self._shown_parts)),
            width=320,
        )
        transport = run_controls(self.run, self.run.describe)
        transport.align = "center"
        return toolbar(DataPicker(self.visitor), transport, advanced), body

    def _class_list(self) -> Any:
        self.classes = Gallery(
            arrangement="column", card_height=62, label="Classes", sizing_mode="stretch_both", margin=0
        )
        self.classes.param.watch(self._class_chosen, "selected")
        self._class_card = card("Classes", self.classes, width=138, styles={"padding": "4px 6px 6px"})
        return self._class_card

    def _components(self) -> Any:
        self.picture = Picture(
            link_group="mixture",
            report_hover=True,
            max_scale=1.5,
            empty_text="Drawing…",
            sizing_mode="stretch_both",
            margin=0,
        )
        self.editor = Editor(self._edit, lambda keys: setattr(self.picture, "lit", keys))
        self.picture.on_click(lambda key: self.editor.choose(key, self.model.first if self.model else 0))
        self._heading = Label("Components", "heading")
        save = download(
            "Download",
            lambda: ("mixture.json", file_text(self._shown_parts)),
            description="Save the model",
        )
        edit = button("Edit", self._toggle_editor, variant="text")
        self._earlier = button(
            "Previous", lambda: self._turn_to(self._first - COMPONENTS_SHOWN), variant="text"
        )
        self._later = button("Next", lambda: self._turn_to(self._first + COMPONENTS_SHOWN), variant="text")
        self._range = Label(tone="muted", align="center")
        self._pager = toolbar(self._range, self._earlier, self._later, visible=False)
        return card(
            self._heading,
            self.picture,
            self._pager,
            self.editor.view,
            actions=(edit, ModelPicker(self.visitor), save),
            styles={"padding-top": "9px"},
        )

    def _samples(self) -> Any:
        strip = {
            "arrangement": "strip",
            "card_width": 60,
            "card_height": 70,
            "sizing_mode": "stretch_both",
            "margin": 0,
        }
        self.samples = Gallery(label="Samples from the model", page_size=4, **strip)
        self.real = Gallery(
            label="Real graphs", page_size=3, empty_text="The data has none of this class.", **strip
        )
        self.real.on_click(lambda at: self.visitor.open("correspondences", graph=self._members[at]))
        again = button("Draw again", self._resample, variant="text")
        return row(
            card("Samples from the model", self.samples, actions=(again,)),
            card("Real graphs", self.real),
            height=160,
        )

    def _side(self) -> Any:
        self.curves = MixtureCurves(
            lambda key: setattr(self.picture, "lit", [key] if key else self.editor.links), self.run.seek
        )
        self.picture.param.watch(lambda event: self.curves.light(event.new), "hovered")
        self.attributes = AttributeList(self._override)
        self.clusters = Clusters(
            lambda graph: self.visitor.open("correspondences", graph=graph), self._turn_to
        )
        self.verdict = Label(align="center")
        self._other_model = button("Show the pruned model", self._swap_model, variant="text")
        self._verdict_bar = toolbar(self.verdict, self._other_model, visible=False)
        panes = {
            _CURVES: column(self._verdict_bar, self.curves.view),
            _CLUSTERS: self.clusters.view,
            _ATTRIBUTES: column(
                card("Attribute models for the next run", self.attributes.view),
                card("Reading this page", Label(_GUIDE, "muted"), height=270),
            ),
        }
        self._tab = choice(list(panes), value=_CURVES if self.run.steps else _ATTRIBUTES)
        holder = column(panes[self._tab.value])
        self._tab.param.watch(lambda event: setattr(holder, "objects", [panes[event.new]]), "value")
        self._tab.param.watch(lambda _: self._cluster(), "value")
        return column(toolbar(self._tab, self.attributes.summary), holder)

    def receive(self, **request: Any) -> None:
        if request.get("learn"):
            self.run.reset()
            self.run.run()

    def refresh(self) -> None:
        self.run.follow_model()
        self._draw()
        wanted = self.graphs(), self.run.overrides
        if wanted != self._surveyed:
            self._surveyed, self.survey = wanted, None
            self._surveying.ask(partial(survey, *wanted), self._show_survey)

    @property
    def _shown_parts(self) -> Parts:
        return parts_at(self.run.steps, self.run.position) if self.run.steps else self.parts

    @property
    def _class(self) -> int:
        chosen = self.state.class_index
        return chosen if chosen < len(self._shown_parts) else 0

    def _draw(self) -> None:
        view = partial(model_view, self._shown_parts, self._class, self._sample_seed, self._first)
        self._drawing.ask(view, self._show_model)
        self._show_verdict()
        self._cluster()

    def _turn_to(self, component: int) -> None:
        self._first = max(component, 0)
        self._draw()

    @property
    def _choice_step(self) -> int | None:
        return next((at for at, step in enumerate(self.run.steps) if "choice" in step), None)

    def _show_verdict(self) -> None:
        at = self._choice_step
        self._verdict_bar.visible = at is not None
        if at is not None:
            self.verdict.text = self.run.steps[at]["choice"]
            self._other_model.visible = any(self.run.steps[at]["classes"])
            self._other_model.label = (
                "Show the pruned model" if self.run.position == at else "Show the ensemble"
            )

    def _swap_model(self) -> None:
        if (at := self._choice_step) is not None:
            self.run.seek(at - (self.run.position == at))

    def _cluster(self) -> None:
        """Clusters are worked out only while they are on show and the model stands still."""
        if self._tab.value != _CLUSTERS or not self._shown_parts:
            return
        dataset = self.graphs()
        wanted = () if self.run.running else (self._shown_parts[self._class], dataset)
        if wanted != self._clustered:
            self._clustered = wanted
            self._clustering.drop()
            self.clusters.show(
                dataset, [], "Clustering…" if wanted else "Pause, to see this step's clusters."
            )
            if wanted:
                show = partial(self.clusters.show, dataset, empty="The data has no graphs of this class.")
                self._clustering.ask(partial(cluster_members, *wanted), show)

    def _cluster_failed(self, error: InputError) -> None:
        self.clusters.show(self.graphs(), [], error.sentence)

    def _plot(self) -> None:
        self.curves.show(self.run.steps, self._class)
        self.curves.point_at(self.run.position)

    def _steps_changed(self, *events: Any) -> None:
        started_or_emptied = any(event.name == "count" and not (event.old and event.new) for event in events)
        if started_or_emptied and self._tab.value != _CLUSTERS:
            self._tab.value = _CURVES if self.run.steps else _ATTRIBUTES
        self._plot()
        self._draw()

    def _position_changed(self, _: Any) -> None:
        self.curves.point_at(self.run.position)
        self._draw()

    def _class_chosen(self, event: Any) -> None:
        if event.new >= 0 and event.new != self._class:
            self.change(class_index=event.new)
            self._first = 0
            self._plot()
            self._draw()

    def _resample(self) -> None:
        self._sample_seed += 1
        self._draw()

    def _show_model(self, view: ModelView) -> None:
        self.model, chosen = view, view.classes[view.chosen]
        cards = [
            Card(
                item.svg,
                item.title,
                detail=f"×{len(item.sizes)}",
                tooltip=f"{item.title}: {describe_sizes(item.sizes)}",
            )
            for item in view.classes
        ]
        self._class_card.visible = len(cards) > 1
        self.classes.show(len(cards), cards.__getitem__, keep_place=True)
        self.classes.selected = self._class if self._class < len(cards) else -1
        self._heading.text = f"{chosen.title}: {plural(len(chosen.sizes), 'component')}"
        self.picture.svg, self._first, count = view.svg, view.first, len(chosen.sizes)
        last = min(view.first + COMPONENTS_SHOWN, count)
        self._pager.visible, self._range.text = (
            count > COMPONENTS_SHOWN,
            f"{view.first + 1} to {last} of {count}",
        )
        self._earlier.disabled, self._later.disabled = not view.first, last == count
        self.samples.show(len(view.samples), lambda at: Card(view.samples[at]), keep_place=True)
        self.editor.show(view.mixture)
        self._show_real()

    def _show_real(self) -> None:
        if not self.model or self._real == (self.survey, self.model.classes[self.model.chosen].key):
            return
        self._real = self.survey, self.model.classes[self.model.chosen].key
        dataset, members = self.graphs(), self.survey.members if self.survey else {}
        classless = self.survey and self.model.mixture.class_name is None
        self._members = shown = range(len(dataset)) if classless else members.get(self._real[1], [])
        self.real.show(
            len(shown), lambda at: Card(thumbnail(dataset.graph(shown[at])), tooltip=dataset.title(shown[at]))
        )

    def _show_survey(self, found: Survey) -> None:
        self.survey = found
        self.attributes.show(found, self.run.overrides)
        self._show_real()

    def _survey_failed(self, error: InputError) -> None:
        self._show_real()
        if not self.run.overrides:
            self.attributes.clear()
            return
        self.visitor.report(error)
        self._override(dict(list(self.run.overrides.items())[:-1]))

    def _override(self, overrides: dict[str, str]) -> None:
        self.change(data=self.graphs().fingerprint, attributes=overrides)
        self.refresh()

    def _toggle_editor(self) -> None:
        if self.editor.view.visible:
            self.editor.close()
        else:
            self.editor.choose("0,0", self._first)

    def _edit(self, edit: Edit, words: str) -> None:
        if self.run.running or not self.model or self.model.part != self._shown_parts[self._class]:
            self.run.pause()
            raise InputError("the model was still changing; look at it again, and repeat the edit")
        self.run.edit(self._shown_parts, self._class, edit, words)

    def _fail(self, error: InputError) -> None:
        self.picture.param.update(svg="", empty_text=error.sentence)
