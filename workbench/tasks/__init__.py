"""The functions that pages run as jobs. They call ``core`` and never import Panel."""
