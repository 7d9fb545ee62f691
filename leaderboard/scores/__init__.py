"""Computing and storing scores, ranks and strata."""
