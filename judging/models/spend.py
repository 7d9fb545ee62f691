"""Paid requests and what they cost."""
