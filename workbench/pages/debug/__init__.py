from workbench.pages.debug.page import DebugPage

PAGE = DebugPage
