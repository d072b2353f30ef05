"""Graftwork's mathematics, with no user interface.

The names in ``__all__`` are the public API. They are listed in ``__init__.pyi`` and load on first use,
so that a command pays only for what it runs.
"""

import sys
from types import FunctionType

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    """Every public function checks its arguments. Our own modules call the unchecked ones."""
    value = _load(name)
    if isinstance(value, FunctionType):
        from core.arguments import checked

        value = checked(value)
        value.__module__ = __name__  # Pickle finds it here.
    globals()[name] = value
    return value


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    from core.notebook import register as _register

    _register(_shell)
