"""Waking workers. The work is stored in the database, so a lost message only delays it."""

import logging

from celery import current_app
from django.db import transaction

logger = logging.getLogger(__name__)


def wake(task: str, *ids: int | str) -> None:
    """Queue a task once the transaction commits. If the broker is down, only log a warning."""

    def send() -> None:
        try:
            current_app.send_task(task, args=ids, retry=False)
        except Exception as error:  # each transport has exceptions of its own
            logger.warning("Could not queue %s (%s). The sweeper will.", task, type(error).__name__)

    transaction.on_commit(send)
