from workbench.pages.correspondences.page import CorrespondencesPage

PAGE = CorrespondencesPage
