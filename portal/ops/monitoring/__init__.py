"""Health checks, heartbeats, metrics and logs."""
