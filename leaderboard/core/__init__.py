"""Scoring and file formats that need no Django."""
