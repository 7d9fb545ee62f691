"""Precision: drawing statements from entries, and what their checks show."""
