"""One reader for each harness. Each gives a `Reading`, or None for a file of another kind."""
