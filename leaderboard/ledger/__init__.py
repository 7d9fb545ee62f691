"""Storing each benchmark's ledger. Its format is in `leaderboard.core.ledger`."""
