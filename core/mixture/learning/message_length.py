"""Minimum message length (MML): the nats that it takes to state a model, and then the graphs under it.

For D parameters and N graphs, Torsello and Rossi's slide "Minimum Message Length Criterion" gives

    (D / 2) log(N / 2π) + ½ log(π D) − 1 − Σ log P(g)

With 100 graphs a parameter costs 1.38 nats. So a node with a presence and two likely edges stays only if it
raises the graphs' log-likelihood by more than about 4.
"""

import math


def parameter_cost(graphs: int) -> float:
    """The slides' ½ log(|S| / 2π), with a floor: at 6 graphs or fewer it would pay for extra parameters.

    The floor is Akaike's one nat, or less below 8 graphs, where that would prune a model to nothing.
    """
    return max(0.5 * math.log(graphs / (2 * math.pi)), min(graphs / 8, 1.0))


def message_length(parameters: float, graphs: int, log_likelihood: float) -> float:
    return parameters * parameter_cost(graphs) + 0.5 * math.log(math.pi * parameters) - 1 - log_likelihood
