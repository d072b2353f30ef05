"""Every public name teaches its use, and every example in a docstring runs.

The public names are ``core.__all__``, ``workbench.__all__``, and the methods that docs/python.md lists.
"""

import doctest
import importlib
import inspect
import re
import sys
from pathlib import Path

import pytest

import core
import workbench

ROOT = Path(__file__).parent.parent
MANUAL = (ROOT / "docs/python.md").read_text(encoding="utf-8")
NAMES = {name: getattr(package, name) for package in (core, workbench) for name in package.__all__}
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path.read_text("utf-8")
    for package in ("core", "workbench")
    for path in sorted(ROOT.glob(f"{package}/**/*.py"))
}


def class_behind(name):
    """A public class, or the class of what a public function returns or yields."""
    value = inspect.unwrap(NAMES[name])
    if inspect.isclass(value):
        return value
    words = re.findall(r"\w+", str(value.__annotations__.get("return")))
    result = value.__annotations__["return"]
    candidates = [result, *(vars(sys.modules[value.__module__]).get(word) for word in words)]
    return next((c for c in candidates if inspect.isclass(c) and c.__module__ in SOURCES), None)


def documented_methods():
    for name, described in re.findall(r"^\| `(\w+)[(`].*? \| (.*) \|$", MANUAL, re.MULTILINE):
        if name in NAMES and (owner := class_behind(name)):
            for word in re.findall(r"`(\w+)[(`]", described):
                if inspect.isroutine(method := getattr(owner, word, None)) and callable(method):
                    yield f"{owner.__name__}.{word}", method


def section(text, *titles):
    found = re.search(rf"^(?:{'|'.join(titles)})\n-+\n(.*?)(?=^\w+\n-+$|\Z)", text, re.MULTILINE | re.DOTALL)
    return found[1] if found else ""


def gaps(value):
    """What a docstring lacks, in NumPy's layout."""
    text = inspect.cleandoc(value.__doc__ or "")
    is_bare_warning = inspect.isclass(value) and issubclass(value, Warning)
    parameters = [] if is_bare_warning else inspect.signature(value).parameters
    entries = re.findall(
        r"^\S[^:\n]*", section(text, "Parameters") + section(text, "Attributes"), re.MULTILINE
    )
    listed = {"self", *re.findall(r"\w+", " ".join(entries))}
    found = [f"parameter {name}" for name in parameters if name not in listed and not name.startswith("_")]
    has_result = not inspect.isclass(value) and value.__annotations__["return"] not in (None, "None")
    if has_result and not section(text, "Returns", "Yields").strip():
        found.append("Returns")
    if ">>> " not in section(text, "Examples"):
        found.append("Examples")
    return found


PUBLIC = NAMES | dict(documented_methods())


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_its_parameters_its_result_and_an_example(name):
    assert gaps(PUBLIC[name]) == []


def test_methods_are_found_and_gaps_are_seen():
    def bare(graph) -> int:
        """Counts the nodes of ``graph``."""

    assert {"Derivation.from_rules", "Explanation.why_not", "Workbench.page"} <= set(PUBLIC)
    assert gaps(bare) == ["parameter graph", "Returns", "Examples"]


@pytest.mark.parametrize("module", [name for name, source in SOURCES.items() if ">>> " in source])
def test_every_example_runs(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.testmod(importlib.import_module(module), optionflags=flags, verbose=False)
    written = len(re.findall(r"^ *>>> ", SOURCES[module], re.MULTILINE))
    assert (result.failed, result.attempted) == (0, written)
