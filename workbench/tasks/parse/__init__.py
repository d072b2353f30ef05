"""The Parse page's work: parse once, then describe the result under whatever weights are set."""
