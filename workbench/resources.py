"""Where the workbench's JavaScript and CSS are."""

from core.resources import bundled_folder

ASSETS = bundled_folder("workbench", "assets")


def asset(*names: str) -> str:
    """The text of these files, joined. Inline text needs no route, so it works in notebooks too."""
    return "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in names)
