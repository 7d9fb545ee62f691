"""Checking the statements of books against sources. It is the raw material of precision."""
