"""The arithmetic of human-checked recall: which cells to draw, and what their ratings show."""
