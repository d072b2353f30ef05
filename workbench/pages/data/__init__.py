"""Bring in graphs, look them over, and prepare them for the other pages."""

from workbench.pages.data.page import DataPage

PAGE = DataPage
