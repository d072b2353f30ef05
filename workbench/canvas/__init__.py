"""Pictures in the browser. They show SVG from ``core.drawing.to_svg``."""

from workbench.canvas.gallery import Card, Gallery
from workbench.canvas.picture import Picture

__all__ = ["Card", "Gallery", "Picture"]
