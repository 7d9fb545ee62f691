from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from portal.ops.models import Heartbeat
from portal.ops.monitoring import heartbeat


@shared_task
def sweep() -> None:
    """Record that scheduled messages arrive, and delete old heartbeats and sessions."""
    heartbeat.record(heartbeat.SWEEPER, Heartbeat.Role.SWEEPER)
    heartbeat.forget_the_dead()
    SessionStore.clear_expired()
