"""What the three pages about mixtures share."""
