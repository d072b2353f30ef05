"""What the Grammar page edits, apart from how it looks. Nothing here uses Panel."""
