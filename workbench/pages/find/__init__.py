from workbench.pages.find.page import FindPage

PAGE = FindPage
