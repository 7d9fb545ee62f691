"""Rendering untrusted Markdown."""
