"""What can be done with an item: describe it, save it, plot it, and repeat it outside the workbench."""
