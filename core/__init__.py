"""Graftwork's mathematics, with no user interface.

The names in ``__all__`` are the public API. They are listed in ``__init__.pyi`` and load on first use,
so that a command pays only for what it runs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
