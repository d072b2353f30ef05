"""Long work, run in separate processes. Workers import this package, so it never imports Panel."""
