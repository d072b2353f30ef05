"""The base of the workbench's own browser components."""

from typing import Any, ClassVar

from panel.custom import JSComponent


class Component(JSComponent):
    """Quicker to make than Panel's, since it has no bundle to look for and watches few fields.

    The browser speaks by messages. It may set only the fields named in ``set_by_browser``.
    """

    __abstract = True
    set_by_browser: ClassVar[tuple[str, ...]] = ()

    _bundle_path = None
    _bundle_css = ()

    @classmethod
    def _render_esm(cls, *_: Any, **__: Any) -> str:
        return cls._esm

    @property
    def _linked_properties(self) -> tuple[str, ...]:
        return self.set_by_browser
