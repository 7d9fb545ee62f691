"""Which workers are running. Heartbeats are in the database, so they need no broker."""

import logging
import os
import socket
import threading
from datetime import datetime, timedelta

from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now

from portal.ops.models import Heartbeat

logger = logging.getLogger(__name__)

BEATS_MISSED_WHEN_DEAD = 4
SWEEPER = "sweeper"


def live_workers() -> list[Heartbeat]:
    silence = timedelta(seconds=BEATS_MISSED_WHEN_DEAD * settings.CLAIMBOARD_SWEEP_SECONDS)
    # A heartbeat in the future is from before the clock was set back.
    recent = Heartbeat.objects.filter(seen_at__range=(Now() - silence, Now() + silence))
    return list(recent.filter(role=Heartbeat.Role.WORKER))


def last_sweep() -> datetime | None:
    """When a scheduled message last got from beat, through the broker, to a worker."""
    return Heartbeat.objects.filter(name=SWEEPER).values_list("seen_at", flat=True).first()


def record(name: str, role: Heartbeat.Role) -> None:
    Heartbeat.objects.bulk_create(
        [Heartbeat(name=name, role=role, started_at=Now(), seen_at=Now())],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["seen_at"],
    )


def forget_the_dead() -> None:
    Heartbeat.objects.filter(seen_at__lt=Now() - timedelta(days=1)).delete()


class WorkerPulse(threading.Thread):
    """Records this process's heartbeat. It is a thread, so a busy worker does not look dead."""

    def __init__(self) -> None:
        super().__init__(name=f"{socket.gethostname()}:{os.getpid()}", daemon=True)
        self._stopping = threading.Event()

    def run(self) -> None:
        while not self._stopping.is_set():
            self._beat()
            self._stopping.wait(settings.CLAIMBOARD_SWEEP_SECONDS)
        try:
            Heartbeat.objects.filter(name=self.name).delete()
        except Error as error:
            logger.warning("Could not remove this worker's heartbeat: %s", error)
        connection.close()

    def _beat(self) -> None:
        try:
            record(self.name, Heartbeat.Role.WORKER)
        except Error as error:
            logger.warning("Missed a heartbeat: %s", error)
            connection.close()

    def stop(self) -> None:
        self._stopping.set()
        self.join(timeout=2)
