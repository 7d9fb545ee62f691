"""Whether everything that the site depends on answers."""

import logging
from collections.abc import Callable

from celery import current_app
from django.core.files.storage import default_storage
from django.db import connection

from portal.ops.monitoring.heartbeat import live_workers

logger = logging.getLogger(__name__)


def readiness() -> dict[str, bool]:
    checks = {"database": _database, "broker": _broker, "storage": _storage, "worker": _worker}
    return {name: _passes(name, check) for name, check in checks.items()}


def _passes(name: str, check: Callable[[], None]) -> bool:
    try:
        check()
    except Exception as error:  # each service has exceptions of its own
        logger.warning("Not ready: %s: %s", name, error)
        return False
    return True


def _database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _broker() -> None:
    with current_app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)


def _storage() -> None:
    # Asking for one file would not tell a missing file from a missing bucket.
    default_storage.listdir("")


def _worker() -> None:
    if not live_workers():
        raise TimeoutError("no worker has sent a heartbeat lately")
