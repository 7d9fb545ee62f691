"""Adding entries to an existing checkout, in its own names and formats."""
