from workbench.pages.mixture.page import MixturePage

PAGE = MixturePage
