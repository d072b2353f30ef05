"""Mixtures of generative graph models (Torsello and Rossi). docs/mixtures.md describes them."""
