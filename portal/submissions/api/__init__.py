"""The submission routes of the API."""

from portal.submissions.api.views import *  # noqa: F403 (a module in 1.0.0)
