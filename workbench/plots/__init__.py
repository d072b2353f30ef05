"""Plots as HoloViews objects, for notebooks and for the pages.

Their looks are set for Bokeh, so importing this package loads that backend of HoloViews.
"""

import holoviews.plotting.bokeh  # noqa: F401
