"""A run or a prepared data set as Python, and as a command, that give the same numbers."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from core.errors import InputError
from core.grammar.notation import grammar_to_text
from workbench.library.files import file_of, filename
from workbench.runs.em_plan import Plan
from workbench.runs.evaluation import arguments_of
from workbench.runs.induction import settings_in
from workbench.runs.mixture import resumed_at
from workbench.state.dataset import Dataset
from workbench.state.items import Item
from workbench.state.library import Library
from workbench.state.sources import HELD_OUT_PART, recipe_of
from workbench.tasks.induce import held_out_tenth
from workbench.tasks.mixture_learning import parts_at
from workbench.tasks.mixture_models import file_text


@dataclass
class Script:
    """``files`` are those that it reads, by name. Each function makes a file's text."""

    lines: list[str] = field(default_factory=lambda: ["import core", ""])
    words: list[str] = field(default_factory=lambda: ["graftwork"])
    files: dict[str, Callable[[], str]] = field(default_factory=dict)

    @property
    def python(self) -> str:
        return "\n".join(self.lines) + "\n"

    @property
    def command(self) -> str:
        return shlex.join(self.words)

    def options(self, **options: Any) -> None:
        """None adds nothing, and a list repeats its option."""
        for name, value in options.items():
            flag = name.replace("_", "-")
            for each in value if isinstance(value, list) else [value] * (value is not None):
                self.words += (
                    [f"--{'no-' * (not each)}{flag}"] if isinstance(each, bool) else [f"--{flag}", str(each)]
                )


def script_for(library: Library, item: Item) -> Script | None:
    """None if the item is neither a run nor prepared data. Raises ``InputError`` if an input has gone."""
    writer = _Writer(library, item)
    if item.kind == "run" or (item.kind, item.origin.action) == ("graphs", "prepared"):
        getattr(writer, item.origin.action)()
        return writer.script
    return None


def _arguments(**arguments: Any) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())


class _Writer:
    """Has a method for each action."""

    def __init__(self, library: Library, item: Item) -> None:
        self._library, self._item, self._origin, self.script = library, item, item.origin, Script()

    def prepared(self) -> None:
        recipe, script = recipe_of(self._origin), self.script
        role = "validation" if self._origin.options.get(HELD_OUT_PART) and not recipe.held_out else "data"
        path = self._read_graphs("graphs", role if role in self._origin.inputs else "data")
        chosen = _arguments(**recipe.chosen())
        script.lines.append(f"training, held_out = core.prepare_graphs(graphs, {chosen})")
        script.lines.append("print(len(training), len(held_out))")
        script.words += ["convert", path, *recipe.arguments(), "-o", self._unused("prepared.jsonl")]

    def learn(self) -> None:
        plan, script = Plan(**self._origin.options), self.script
        options = vars(plan.options) | {"frozen": plan.frozen}
        grammar = self._file("start.grammar", lambda: grammar_to_text(plan.weighted))
        script.lines.append(f"grammar = core.read_grammar({grammar!r})")
        script.words += ["fit", grammar, self._read_graphs("graphs", "data")]
        more = self._validation("validation", "validate") + f", budget={plan.budget}"
        if skips := 2 * plan.graphs_used < plan.graphs:
            more += ", skip_unusable=True"
        script.lines += [
            f"options = core.EMOptions({_arguments(**options)})",
            f"fit = core.fit(grammar, graphs, options{more})",
            "print(fit.log_likelihood, fit.grammar.weights)",
        ]
        frozen = ",".join(str(rule + 1) for rule in options.pop("frozen")) or None
        script.options(**options, freeze=frozen, budget=plan.budget, skip_unusable=skips or None)
        script.words += ["-o", "fitted.grammar"]

    def mixture(self) -> None:
        script, steps = self.script, self._library.value(self._item.id).steps
        options, attributes = (
            {"seed": 0} | self._origin.options["options"],
            self._origin.options["attributes"],
        )
        script.words += ["learn", self._read_graphs("graphs", "data")]
        more = f", attributes={attributes!r}" * bool(attributes)
        if (at := resumed_at(steps)) is not None:
            start, attributes = self._file("start.json", lambda: file_text(parts_at(steps, at))), {}
            options, more = options | {"restarts": 1}, f", resume=core.read_mixture({start!r})"
            script.options(resume=start)
        script.lines += [
            f"model = core.learn_mixtures(graphs, core.LearningOptions({_arguments(**options)}){more})",
            'core.write_mixture(model, "learned.json")',
        ]
        pairs = [f"{name}={kind}" for name, kind in attributes.items()]
        script.options(**options | {"best_match": options.get("best_match") or None}, attribute=pairs)
        script.words += ["-o", "learned.json"]

    def induce(self) -> None:
        script, settings = self.script, settings_in(self._origin)
        data: Dataset = self._library.value(self._input("data").id)
        held = [] if "validation" in self._origin.inputs else held_out_tenth(len(data), settings["seed"])
        if held:
            rest = sorted(set(range(len(data))).difference(held))
            script.words += ["induce", self._read("graphs", "training.jsonl", data.subset("", rest))]
            script.options(validate=self._read("validation", "validation.jsonl", data.subset("", held)))
            more = ", validation=validation"
        else:
            script.words += ["induce", self._read_graphs("graphs", "data")]
            more = self._validation("validation", "validate")
        if "grammar" in self._origin.inputs:
            text = self._library.value(self._input("grammar").id).text
            script.options(start=(start := self._file("start.grammar", lambda: text)))
            more += f", start=core.read_grammar({start!r})"
        function = "induce_by_class" if settings.pop("by_class", False) else "induce"
        script.words += ["--by-class"] * (function != "induce")
        script.lines += [
            f"found = core.{function}(graphs, core.InductionOptions({_arguments(**settings)}){more})",
            'core.write_grammar(found.grammar, "induced.grammar")',
        ]
        script.options(**settings | {"numbers": ",".join(settings["numbers"]) or None})
        script.words += ["-o", "induced.grammar"]

    def evaluate(self) -> None:
        script = self.script
        script.words += ["evaluate", self._read_graphs("graphs", "data")]
        more, arguments = self._validation("test", "test"), arguments_of(self._origin)
        script.lines += [
            f"result = core.evaluate(graphs{more}, {_arguments(**arguments)})",
            "print(result.summary())",
        ]
        matchers, methods = arguments.pop("matchers"), arguments.pop("methods", None)
        script.options(matcher="none" if matchers == [] else matchers, method=methods, **arguments)

    def _input(self, role: str) -> Item:
        if (source := self._origin.inputs.get(role)) is None:
            raise InputError("this was saved without a record of its inputs")
        if source.id not in self._library.items:
            raise InputError(f"this needs “{source.name}”, which is no longer in the library")
        return self._library.items[source.id]

    def _validation(self, argument: str, option: str) -> str:
        if "validation" not in self._origin.inputs:
            return ""
        self.script.options(**{option: self._read_graphs(argument, "validation")})
        return f", {argument}={argument}"

    def _read_graphs(self, variable: str, role: str) -> str:
        """Bundled graphs need no file in Python."""
        item = self._input(role)
        path = self._file(filename(item), lambda: file_of(self._library, item))
        bundled = item.origin.action == "bundled" and f"core.example_path({item.origin.options['file']!r})"
        self.script.lines.append(f"{variable} = core.read_graphs({bundled or repr(path)}, part='all')")
        return path

    def _read(self, variable: str, name: str, data: Dataset) -> str:
        path = self._file(name, lambda: data.text)
        self.script.lines.append(f"{variable} = core.read_graphs({path!r}, part='all')")
        return path

    def _file(self, name: str, make: Callable[[], str]) -> str:
        self.script.files[name := self._unused(name)] = make
        return name

    def _unused(self, name: str) -> str:
        while name in self.script.files:
            name = f"other_{name}"
        return name
