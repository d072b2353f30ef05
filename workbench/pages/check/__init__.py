from workbench.pages.check.page import CheckPage

PAGE = CheckPage
