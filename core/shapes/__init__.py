"""Silhouettes, meshes and photographs as graphs. docs/shapes.md describes them."""
