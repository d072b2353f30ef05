"""Stochastic hyperedge-replacement grammars."""
