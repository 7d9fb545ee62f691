"""Hiding a team's names from reviewers."""

from judging.core.masking.mask import *  # noqa: F403 (a module in 1.0.0)
