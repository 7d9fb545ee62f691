"""The arithmetic of scores, intervals and ranks."""
