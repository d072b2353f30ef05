"""Hypergraphs as values, and their symmetries."""
