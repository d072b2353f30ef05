"""The JavaScript reaches the browser as ES modules, each with all that it imports."""

import re
from urllib.request import urlopen

import pytest

from workbench.resources import ASSETS, asset, import_map, module_name

MODULES = sorted(path.relative_to(ASSETS).as_posix() for path in ASSETS.rglob("*.js"))


def source_at(url):
    assert url.startswith("data:")
    assert not set(url) & set("#\n\t\\"), "a browser would cut or change the URL there"
    with urlopen(url) as response:
        return response.read().decode()


@pytest.mark.parametrize("path", MODULES)
def test_a_module_arrives_whole_with_all_that_it_imports(path):
    sources = {name: source_at(url) for name, url in import_map(path).items()}
    imports = re.compile(r"""^import\s+(?:([^;]*?)\s+from\s+)?["'](.*?)["'];""", re.MULTILINE)
    assert imports.sub("", sources[module_name(path)]).startswith(imports.sub("", asset(path)))
    for names, imported in imports.findall(sources[module_name(path)]):
        assert imported in sources
        for name in re.findall(r"[{,]\s*(\w+)", names):
            assert re.search(rf"^export [a-z ]+ {name}\b", sources[imported], re.MULTILINE)


def test_a_component_carries_only_what_it_needs():
    paths = "widgets/button.js", "widgets/dom.js", "widgets/save.js"
    assert set(import_map("widgets/button.js")) == set(map(module_name, paths))
