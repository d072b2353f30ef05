"""XML from users: nothing outside the file is read, and nothing in it can grow without end."""

import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from core import limits
from core.errors import InputError
from core.formats.records import check_size

FLATTENED = "Nested graphs are flattened: their nodes and edges join the outer graph."

_WHOLE = ("int", "integer", "long", "short", "byte", "biginteger")
_REAL = ("float", "double", "bigdecimal")
_MISSING = ("", "null", "none", "na")


class _LimitedBuilder:
    """Stops at the first element that is past a limit, before the rest takes any memory."""

    def __init__(self) -> None:
        self.tree = TreeBuilder()
        self._depth = 0
        self._seen: Counter[str] = Counter()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise InputError(f"elements are nested deeper than the limit of {limits.NESTING} levels")
        name = tag.rpartition(":")[2]
        if name == "graph" and self._depth <= 2:
            self._seen.clear()
        elif name in ("node", "edge"):
            self._seen[name] += 1
            check_size(self._seen["node"], self._seen["edge"])
        self.tree.start(tag, attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        self.tree.end(tag)


def _refuse_entity(*_: object) -> None:
    raise InputError("XML entity declarations are not allowed")


def parse_xml(content: bytes) -> Element:
    """Tags keep their prefixes as written, and namespaces are not resolved."""
    builder, parser = _LimitedBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.tree.data, _refuse_entity
    parser.specified_attributes = True  # A DTD's default would be copied into every element.
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = f"this is not valid XML ({expat.ErrorString(error.code)})"
        raise InputError(cause, line=error.lineno, column=error.offset + 1) from None
    except InputError as error:
        error.line = parser.CurrentLineNumber
        raise
    except (LookupError, ValueError):
        raise InputError("this XML declares an encoding that cannot be read; save it as UTF-8") from None
    return builder.tree.close()


def without_prefixes(root: Element) -> Element:
    """Files give their format's namespaces under any prefix, or none."""
    for element in root.iter():
        element.tag = element.tag.rpartition(":")[2]
    return root


def required(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise InputError(f'a <{element.tag}> has no "{name}"')
    return element.attrib[name].strip()


def typed(text: str, kind: str, name: str) -> Any:
    """The value of the attribute ``name``, whose declared type is ``kind``. A missing value is None."""
    text, kind = text.strip(), kind.lower()
    if kind.removeprefix("list") not in (*_WHOLE, *_REAL) and kind not in ("boolean", "bool"):
        return text or None
    if text.lower() in _MISSING:
        return None
    if kind.startswith("list"):
        items = re.findall(r"[^\s\[\],;|]+", text.replace("<empty>", ""))
        return [typed(item, kind.removeprefix("list"), name) for item in items]
    try:
        if kind.startswith("bool"):
            return {"true": True, "1": True, "false": False, "0": False}[text.lower()]
        return int(text) if kind in _WHOLE and text.lstrip("+-").isdigit() else float(text)
    except (KeyError, ValueError):
        wanted = "true or false" if kind.startswith("bool") else "a number"
        raise InputError(f"{text[:40]!r} in the attribute {name!r} is not {wanted}") from None
