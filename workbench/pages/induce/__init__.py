from workbench.pages.induce.page import InducePage

PAGE = InducePage
