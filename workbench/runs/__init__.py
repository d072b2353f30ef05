"""Runs: one way to step, pause and resume them, and what each method is started on."""
