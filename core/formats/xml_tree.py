"""XML from users: nothing outside the file is read, and nothing in it can grow without end."""

from collections import Counter
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from core import limits
from core.errors import InputError
from core.formats.records import check_size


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


def put_in_namespace(root: Element, namespace: str, by_prefix: dict[str, str]) -> None:
    """NetworkX knows each format under exact namespaces. Files often give another, or none."""
    for element in root.iter():
        prefix, _, name = element.tag.rpartition(":")
        element.tag = f"{{{by_prefix.get(prefix, namespace)}}}{name}"


def required(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise InputError(f'a <{element.tag.rpartition("}")[2]}> has no "{name}"')
    return element.attrib[name].strip()


def one_direction(directions: set[bool], default: bool) -> bool:
    """Whether a graph is directed, given what its edges say."""
    if len(directions) > 1:
        raise InputError("this graph mixes directed and undirected edges")
    return next(iter(directions), default)
