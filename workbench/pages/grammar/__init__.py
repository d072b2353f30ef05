"""The Grammar page: draw rules, or type them."""

from workbench.pages.grammar.page import GrammarPage

PAGE = GrammarPage
