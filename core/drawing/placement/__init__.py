"""Deterministic positions for a diagram's nodes and boxes."""

from core.drawing.placement.arrange import layout

__all__ = ["layout"]
