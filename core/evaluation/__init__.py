"""Mixtures and grammars against a graph kernel, nearest neighbours and nearest prototypes.

docs/evaluation.md describes the protocol.
"""
