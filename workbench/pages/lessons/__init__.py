from workbench.pages.lessons.page import LessonsPage

PAGE = LessonsPage
