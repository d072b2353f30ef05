"""A derivation in words."""

from collections import Counter

from core.grammar.derivation import Derivation
from core.numbers import format_probability, plural

_MOST_FACTORS = 6
_POWER = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def describe(stage: Derivation) -> str:
    graph, left = stage.hypergraph, len(stage.slots) - len(stage.steps)
    edges = sum(len(edge.nodes) > 1 for edge in graph.edges)
    size = f"{plural(graph.node_count, 'node')}, {plural(edges, 'edge')}"
    return f"{size}, {plural(left, 'nonterminal')} to replace" if left else f"Finished graph: {size}"


def product(stage: Derivation) -> str:
    """The weights in the order of their first use, with a power for repeats."""
    uses = Counter(stage.grammar.weights[rule] for _, rule in stage.steps)
    factors = [_power(weight, times) for weight, times in list(uses.items())[:_MOST_FACTORS]]
    factors += ["…"] * (len(uses) > _MOST_FACTORS)
    if len(stage.steps) < 2:
        return "Each step multiplies this by its rule's weight."
    return f"= {' × '.join(factors)}"


def _power(weight: float, times: int) -> str:
    base = format_probability(weight)
    return base if times == 1 else (f"({base})" if "×" in base else base) + str(times).translate(_POWER)
