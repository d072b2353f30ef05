"""Makes the product's values draw themselves in Jupyter."""

from typing import Any

_DRAWN = {
    "core.grammar.rules": ["Grammar"],
    "core.grammar.derivation": ["Derivation"],
    "core.grammar.training": ["Fit"],
    "core.mixture.model": ["Mixture", "MixtureModel"],
    "networkx.classes.graph": ["Graph"],
}
_MOST_RULES, _MOST_STEPS, _MOST_GRAPHS, _MOST_NODES = 60, 24, 12, 1000


def register(shell: Any) -> None:
    """Types are given by name, so nothing is imported until something is shown."""
    formatter = shell.display_formatter.formatters["image/svg+xml"]
    for module, names in _DRAWN.items():
        for name in names:
            formatter.for_type_by_name(module, name, _svg)
    formatter.for_type(list, _graphs_svg)


def _graphs_svg(values: list[Any]) -> str | None:
    """Lists of anything but graphs are left alone."""
    shown = values[:_MOST_GRAPHS]
    if not shown or not all(type(value).__module__.startswith("networkx.classes.") for value in shown):
        return None
    import networkx as nx

    from core.drawing.figures import figure
    from core.drawing.sheets import sheet

    if not all(isinstance(value, nx.Graph) and len(value) <= _MOST_NODES for value in shown):
        return None
    caption = f"the first {len(shown)} of {len(values):,} graphs" if len(values) > len(shown) else ""
    return _svg(sheet([(caption, figure(shown))], "graphs"))


def _svg(value: Any) -> str | None:
    """What is large is shown in part, so that a cell's output stays quick and small."""
    import networkx as nx

    from core.drawing import to_svg
    from core.drawing.derivations import draw_form
    from core.drawing.figures import figure
    from core.drawing.sheets import rule_sheet, sheet
    from core.grammar.derivation import Derivation
    from core.grammar.rules import Grammar

    if isinstance(value, nx.Graph) and len(value) > _MOST_NODES:
        return None
    if isinstance(value, Grammar) and len(value.rules) > _MOST_RULES:
        caption = f"the first {_MOST_RULES} of {len(value.rules):,} rules"
        value = sheet([(caption, rule_sheet(value, range(_MOST_RULES)))], caption)
    elif isinstance(value, Derivation) and len(value.steps) > _MOST_STEPS:
        caption = f"after {len(value.steps):,} steps"
        value = sheet([(caption, draw_form(value, mark=False))], caption)
    return to_svg(figure(value), standalone=True)
