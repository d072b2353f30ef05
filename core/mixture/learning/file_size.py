"""Refuses, before any work is done, to learn a model whose file would be too large to open again."""

import json
from collections.abc import Sequence

from core import limits
from core.errors import InputError
from core.mixture.attributes import Layout
from core.mixture.learning.ensemble import FEWEST_COMPONENTS
from core.mixture.learning.search import Search
from core.mixture.learning.start import SPARE_NODES, component_count, node_limit
from core.mixture.model import MOST_PARAMETERS, parameters_in, slots

# The most bytes that each takes in a file, with its keys and punctuation.
_NUMBER, _NODE, _SLOT, _REPEAT, _GRAPH, _COMPONENT = 26, 60, 68, 33, 50, 300


def require_storable(searches: Sequence[Search]) -> None:
    """The starts are what counts: pruning only shrinks them, and an interrupted run writes them."""
    sized = [(search, _largest_sizes(search)) for search in searches]
    size = sum(most_bytes(search, sizes) for search, sizes in sized)
    parameters = sum(parameters_in(search.batch.schema, sizes) for search, sizes in sized)
    if size > limits.FILE_BYTES or parameters > MOST_PARAMETERS:
        raise InputError(
            f"the model could need {size // 2**20:,} MB and {parameters:,} parameters, but a mixture file "
            f"holds at most {limits.FILE_BYTES // 2**20} MB and {MOST_PARAMETERS:,}; start with fewer "
            "--components or --nodes, or ignore an attribute"
        )


def _largest_sizes(search: Search) -> list[int]:
    batch, options = search.batch, search.options
    largest = min(int(batch.sizes.max()) + SPARE_NODES, node_limit(batch))
    fresh = [largest if options.nodes is None else options.nodes]
    sizes = search.initial.component_sizes or fresh * (options.components or component_count(len(batch)))
    return sizes + [largest] * FEWEST_COMPONENTS.get(options.ensemble, 0)


def most_bytes(search: Search, sizes: Sequence[int]) -> int:
    """About the most that one class takes in a file, with components of these sizes."""
    schema, total = search.batch.schema, 0
    for m in sizes:
        places = int(slots(schema, m).sum())
        total += _COMPONENT + len(search.batch) * _GRAPH + (m + 1) * (_NODE + _attribute_bytes(schema.nodes))
        total += places * (_SLOT + _REPEAT * schema.multigraph)
        total += (min(places, len(search.batch.edge_ends)) + 1) * _attribute_bytes(schema.edges)
    return total


def _attribute_bytes(layout: Layout) -> int:
    names = json.dumps([(item.name, item.labels, "mean", "deviation") for item in layout.attributes])
    return len(names) + _NUMBER * (2 * len(layout.centre) + layout.outcomes)
