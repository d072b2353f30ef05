from .notebook import Workbench as Workbench
