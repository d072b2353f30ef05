"""Graftwork's mathematics, with no user interface.

The names in ``__all__`` are the public API. They are listed in ``__init__.pyi`` and load on first use,
so that a command pays only for what it runs.
"""

import sys

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    from core.notebook import register as _register

    _register(_shell)
