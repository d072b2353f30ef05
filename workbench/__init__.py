"""The Graftwork workbench: pages for a browser or a notebook.

The names in ``__all__`` are the public API. They load on first use, so that commands start without Panel.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
