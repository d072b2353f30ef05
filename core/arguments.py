"""Checks what users pass to the public API against its annotations, so that a slip gets an ``InputError``.

``core/__init__.py`` applies ``checked`` to every public function. Annotations are read as text, since
resolving them would import both families of model. A type that is not listed here accepts anything.
"""

import inspect
import os
import random
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from numbers import Integral, Real
from typing import Any, TypeVar

from core.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

_NOUNS = {
    "None": "None",
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "PathLike": "a path",
    "Mapping": "a dictionary",
    "Graph": "a NetworkX graph",
    "Grammar": "a Grammar",
    "Mixture": "a Mixture",
    "MixtureModel": "a MixtureModel",
    "EMOptions": "an EMOptions",
    "InductionOptions": "an InductionOptions",
    "LearningOptions": "a LearningOptions",
}
_BUILT_IN: dict[str, Any] = {
    "None": type(None),
    "int": Real,
    "float": Real,
    "str": str,
    "PathLike": (str, os.PathLike),
    "Mapping": Mapping,
}
_READERS = {"Grammar": "read_grammar", "MixtureModel": "read_mixture", "Graph": "read_graphs"}
_GRAPHS = re.compile(r"(Iterable|Sequence|Collection|list)\[Graph\]")


def checked(function: Function) -> Function:
    """Check a function's arguments, or those of a class's ``__init__``, at each call."""
    if isinstance(function, type):
        function.__init__ = checked(function.__init__)  # type: ignore[misc]
        return function
    signature = inspect.signature(function)
    named = (p for p in signature.parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    wanted = {parameter.name: _alternatives(parameter.annotation) for parameter in named}

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            given = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{function.__qualname__}(): {error}") from None
        for name, value in given.arguments.items():
            given.arguments[name] = _accepted(name, value, wanted.get(name, ["Any"]))
        return function(*given.args, **given.kwargs)

    return call  # type: ignore[return-value]


def _alternatives(annotation: Any) -> list[str]:
    """``Sequence[nx.Graph] | Mapping[str, int]`` gives "Sequence[Graph]" and "Mapping"."""
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    names = re.findall(r"\w+(?:\[[^\]]*\]+)?", re.sub(r"(\w+\.)+", "", text))
    return [name if _GRAPHS.fullmatch(name) else name.partition("[")[0] for name in names]


def _accepted(name: str, value: Any, wanted: list[str]) -> Any:
    """The value in the form that the function expects."""
    if name == "jobs":
        from core.parallel import resolve_jobs

        return resolve_jobs(value)
    if value is None and "None" in wanted:
        return None
    if name == "seed":
        value = _seed(value)
    if _GRAPHS.fullmatch(wanted[0]) and set(wanted[1:]) <= {"None"}:
        graphs = _graphs(name, () if value is None and name in ("validation", "test") else value)
        return graphs if wanted[0].startswith("Iterable") and isinstance(value, Iterator) else list(graphs)
    if wanted in (["int"], ["int", "None"]) and isinstance(value, Real):
        return _count(name, value)
    if all(kind in _NOUNS for kind in wanted) and not any(_is(value, kind) for kind in wanted):
        raise _refusal(name, value, wanted)
    return value


def _is(value: object, kind: str) -> bool:
    if kind in _BUILT_IN:
        return isinstance(value, _BUILT_IN[kind])
    return any(parent.__name__ == kind for parent in type(value).__mro__)


def _seed(value: Any) -> Any:
    """As in scikit-learn, None is a fresh seed, and one of NumPy's generators gives the next."""
    if value is None:
        return random.SystemRandom().randrange(2**31)
    draw = getattr(value, "integers", None) or getattr(value, "randint", None)
    return draw(0, 2**31) if draw else value


def _count(name: str, value: Any) -> int:
    """NumPy's integers will do, and so will 1e6."""
    if name == "budget" and value == float("inf"):
        return sys.maxsize
    if value >= 0 and (isinstance(value, Integral) or float(value).is_integer()):
        return int(value)
    raise InputError(f"{name} must be a whole number, 0 or more, not {value}")


def _graphs(name: str, value: Any) -> Iterator[Any]:
    if _is(value, "Graph"):
        raise InputError(f"{name} must be a list of graphs; put a single graph in one: [graph]")
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise _refusal(name, value, ["Graph"], "a list of NetworkX graphs")
    return (_accepted(f"{name}[{index}]", graph, ["Graph"]) for index, graph in enumerate(value))


def _refusal(name: str, value: object, wanted: list[str], noun: str = "") -> InputError:
    kinds = [kind for kind in wanted if kind != "None" and (kind != "str" or "PathLike" not in wanted)]
    readers = [f"core.{_READERS[kind]}" for kind in kinds if kind in _READERS]
    advice = ""
    if readers and _is(value, "PathLike"):
        advice = f"; to open a file, use {' or '.join(readers)}"
    elif "Mixture" in kinds and _is(value, "MixtureModel"):
        advice = "; pick one with model.mixture()"
    elif "MixtureModel" in kinds and hasattr(value, "model_"):
        advice = "; use its model_"
    elif "Grammar" in kinds and hasattr(value, "grammar"):
        advice = "; use its grammar"
    found = repr(value) if value is None or isinstance(value, Real) else type(value).__name__
    noun = noun or " or ".join(_NOUNS[kind] for kind in kinds)
    return InputError(f"{name} must be {noun}, not {found}{advice}")
