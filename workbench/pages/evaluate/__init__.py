from workbench.pages.evaluate.page import EvaluatePage

PAGE = EvaluatePage
