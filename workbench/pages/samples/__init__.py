from workbench.pages.samples.page import SamplesPage

PAGE = SamplesPage
