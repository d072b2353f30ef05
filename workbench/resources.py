"""The workbench's JavaScript and CSS, as text that travels with each component.

Inline text needs no route, so it works alike on a server, under a prefix and in an offline notebook.
A module that travels so has no folder to be relative to. Its ``import … from "./dom.js"`` therefore goes to
the browser as ``from "graftwork/widgets/dom.js"``, with an import map that gives that name a ``data:`` URL.
The browser runs each module once, however many components import it.
"""

import posixpath
import re
from functools import cache
from urllib.parse import quote

from core.resources import bundled_folder

ASSETS = bundled_folder("workbench", "assets")

_RELATIVE_IMPORT = re.compile(r'(?<=\bfrom ")\.\.?/[^"]+\.js(?=")')
_PLAIN_IN_URL = " !\"$&'()*+,/:;<=>@[]^`{|}"


def asset(*names: str) -> str:
    """The text of these files in ``assets``, joined."""
    return "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in names)


def module_name(path: str) -> str:
    """The name by which the browser imports the module at this path in ``assets``."""
    return f"graftwork/{path}"


def import_map(path: str) -> dict[str, str]:
    """The URL for the name of this module, and of each that it imports, directly or not."""
    urls: dict[str, str] = {}
    waiting = [path]
    while waiting:
        if (name := module_name(path := waiting.pop())) not in urls:
            urls[name], imported = _module(path)
            waiting += imported
    return urls


@cache
def _module(path: str) -> tuple[str, list[str]]:
    """A module's URL, and the paths of those that it imports."""

    def target(relative: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))

    source = asset(path)
    linked = _RELATIVE_IMPORT.sub(lambda found: module_name(target(found[0])), source)
    named = f"{linked}\n//# sourceURL=graftwork:///{path}"  # For stack traces and the debugger.
    url = f"data:text/javascript;charset=utf-8,{quote(named, safe=_PLAIN_IN_URL)}"
    return url, [target(relative) for relative in _RELATIVE_IMPORT.findall(source)]
