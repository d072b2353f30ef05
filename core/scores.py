"""What either kind of model says about one graph."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["exact", "estimate", "impossible", "too_hard"]


@dataclass(frozen=True, slots=True)
class Score:
    """What a model says about one graph.

    Attributes
    ----------
    log_probability : float or None
        The natural log of the chance that one draw is isomorphic to the graph. With numbers, it is a density.
    status : {"exact", "estimate", "impossible", "too_hard"}
        The last two have no ``log_probability``.
    reason : str or None
        Why there is none.
    standard_error : float or None
        Of an estimate, from independent runs.
    at_least : float or None
        A certain lower bound on the log probability, for an estimate and for a ``too_hard`` graph of which a
        derivation was found.

    Examples
    --------
    >>> import core
    >>> grammar = core.read_grammar(core.example_path("series_parallel.grammar"))
    >>> [result] = core.score(grammar, [core.sentence_graph("hello")])
    >>> result.log_probability, result.status, result.reason
    (None, 'impossible', 'no rule makes an edge labelled "hello"')
    """

    log_probability: float | None
    status: Status
    reason: str | None = None
    standard_error: float | None = None
    at_least: float | None = None
