"""Every derivation of a collection of graphs, packed into flat arrays and weighed as often as wanted."""

from core.grammar.forest.build import build_forest
from core.grammar.forest.forest import Forest, ForestStep, Obstacle
from core.grammar.parsing.budget import DEFAULT_BUDGET

__all__ = ["DEFAULT_BUDGET", "Forest", "ForestStep", "Obstacle", "build_forest"]
