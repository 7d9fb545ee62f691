"""Precision for staff: setting it up, checking statements blind, and ruling on them."""
