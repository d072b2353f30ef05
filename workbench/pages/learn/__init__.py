from workbench.pages.learn.page import LearnPage

PAGE = LearnPage
