"""Register, then run: a team says what it expects before it uploads."""
