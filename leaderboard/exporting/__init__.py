"""A board as files in NovaMart's layout, which anyone can check with `verify`."""

from leaderboard.exporting.boards import Export

__all__ = ["Export"]
