"""Which judges a benchmark has, and which board is shown first."""
