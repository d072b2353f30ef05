"""Why the grammar gives one graph its probability."""

from workbench.pages.parse.page import ParsePage

PAGE = ParsePage
