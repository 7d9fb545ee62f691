"""Judging logic that needs no Django."""
