"""Outliers under a mixture."""
