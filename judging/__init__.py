"""What does this book say? Knows labels, never entries or teams."""
