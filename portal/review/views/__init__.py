"""The pages of blind review."""
