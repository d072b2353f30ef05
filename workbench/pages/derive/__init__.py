from workbench.pages.derive.page import DerivePage

PAGE = DerivePage
