"""Comparing many judges on the rated cells, without a board for each."""
