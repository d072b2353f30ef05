from workbench.pages.library.page import LibraryPage as PAGE

__all__ = ["PAGE"]
