"""Readers for the files that people upload: text, YAML, JSON, tables, claims and ratings."""
