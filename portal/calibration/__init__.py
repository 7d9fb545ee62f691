"""Rating cells, and the public pages on how well each judge agrees with people."""
