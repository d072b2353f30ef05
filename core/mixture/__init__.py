"""Mixtures of generative graph models, after Torsello and Rossi. docs/mixtures.md describes them.

| Step | Where |
|---|---|
| what a model is, and how it draws a graph | ``model``, ``attributes``, ``normal``, ``sampling``, ``edits`` |
| graphs, checked and turned into arrays | ``data`` |
| P(g), as a sum over correspondences | ``matching``, and its compiled ``kernels`` and their ``compilation`` |
| EM, pruning by MML, and cross-validation | ``learning`` |
| what callers ask of a model | ``scoring``, ``classification``, ``correspondences``, ``costs`` |

``estimator`` wraps learning for scikit-learn, and ``examples`` generates data.
"""
