"""Outliers under a grammar."""
