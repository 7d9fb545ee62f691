"""Continuing an imported board with a judge that runs here."""
