"""Comparing vendors' documents privately: the preset, and the pages that it leads to."""
