"""Checks on an upload. They only find passages; a person decides what to do about them."""
