"""Splitting a book into statements with no model, and drawing a sample of them."""
