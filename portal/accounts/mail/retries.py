"""Sending the emails of rows that have `mail_due_at` and `mail_attempts`."""

import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

logger = logging.getLogger(__name__)

MAIL_ATTEMPTS = 10
FIRST_RETRY = timedelta(minutes=1)


def attempt(send: Callable[[], object], what: object) -> bool:
    """Whether the mail server took the email."""
    try:
        send()
    except Exception as error:  # each mail backend has exceptions of its own
        logger.warning("Could not mail %s: %s", what, type(error).__name__)
        return False
    return True


def send_due(rows: QuerySet[Any], send: Callable[[Any], None]) -> None:
    """A worker claims an email by moving its due time, which also schedules the retry."""
    # A first attempt never waits, even if the clock has been set back.
    due = Q(mail_due_at__lte=timezone.now()) | Q(mail_attempts=0)
    for found in rows.filter(due, mail_due_at__isnull=False):
        is_last = found.mail_attempts + 1 >= MAIL_ATTEMPTS
        retry_at = None if is_last else timezone.now() + FIRST_RETRY * 2**found.mail_attempts
        row = rows.filter(pk=found.pk)
        unclaimed = row.filter(mail_attempts=found.mail_attempts)
        claimed = unclaimed.update(mail_due_at=retry_at, mail_attempts=F("mail_attempts") + 1)
        if claimed and attempt(partial(send, found), found):
            row.update(mail_due_at=None)
