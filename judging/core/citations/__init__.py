"""Which sources a book cites, and whether they exist."""

from judging.core.citations.reader import *  # noqa: F403 (a module in 1.0.0)
