"""Sending email, and trying again when the mail server fails."""
