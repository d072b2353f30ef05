"""Mixtures against nearest neighbours and nearest prototypes. docs/evaluation.md describes the protocol."""
