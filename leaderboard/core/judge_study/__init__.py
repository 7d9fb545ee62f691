"""Comparing many judges on the same rated cells: the file readers and the arithmetic."""
