"""Checks on an upload. Each returns the passages that a person should look at; none decides."""
