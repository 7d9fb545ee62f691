"""What every Celery worker does as it starts, however it was started."""

import gc
from typing import Any

from celery import signals
from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from portal.ops import threads
from portal.ops.monitoring.heartbeat import WorkerPulse


def install() -> None:
    signals.setup_logging.connect(_keep_django_logging)
    signals.worker_init.connect(_limit_transactions)
    signals.worker_init.connect(_keep_threads_responsive)
    signals.worker_ready.connect(_start_pulse)


def _keep_django_logging(**_: Any) -> None:
    """Celery leaves logging alone if anything listens to this signal."""


def _limit_transactions(**_: Any) -> None:
    connection_created.connect(_limit_idle_transaction)


def _limit_idle_transaction(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """A worker that froze inside a transaction must not block the other workers."""
    if connection.vendor == "postgresql":
        milliseconds = int(2000 * settings.CLAIMBOARD_LEASE_SECONDS)
        with connection.cursor() as cursor:
            cursor.execute(f"SET idle_in_transaction_session_timeout = {milliseconds}")


def _keep_threads_responsive(**_: Any) -> None:
    """A slot is idle from a reply until the next request, and that work passes between threads."""
    threads.switch_often()
    gc.set_threshold(50_000)


def _start_pulse(**_: Any) -> None:
    pulse = WorkerPulse()
    pulse.start()
    signals.worker_shutdown.connect(lambda **_: pulse.stop(), weak=False)
