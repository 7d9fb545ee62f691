"""Notices and their emails."""

from portal.submissions.notices.delivery import *  # noqa: F403 (a module in 1.0.0)
