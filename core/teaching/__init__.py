"""Exercises, and how their answers are checked."""
