"""Why a grammar gives a graph its probability, or why it gives it none."""
