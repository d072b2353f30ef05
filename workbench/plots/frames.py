"""For plots whose frame has a set size."""

from typing import Any


def keep_frame(plot: Any, _: Any) -> None:
    """A HoloViews hook. In a layout, Bokeh would line the frame up with others, and cut off its end."""
    plot.state.update(frame_align=False, sizing_mode=None, output_backend="canvas")
