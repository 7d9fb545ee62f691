"""Which judges a benchmark has, and which board leads."""
