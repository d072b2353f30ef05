"""The pages. Each package here names its ``Page`` subclass ``PAGE``."""

import importlib
import pkgutil
from functools import cache

from workbench.pages.base import GROUPS, Page


@cache
def page_classes() -> dict[str, type[Page]]:
    """Every page by its key, in the order of the tabs."""
    packages = (module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)
    classes = (importlib.import_module(f"{__name__}.{name}").PAGE for name in packages)
    return {
        page.State.key: page
        for page in sorted(classes, key=lambda page: (GROUPS.index(page.group), page.order))
    }
