from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from portal.ops import heartbeat
from portal.ops.models import Heartbeat


@shared_task
def sweep() -> None:
    """Show that scheduled messages arrive, and drop what has expired."""
    heartbeat.record(heartbeat.SWEEPER, Heartbeat.Role.SWEEPER)
    heartbeat.forget_the_dead()
    SessionStore.clear_expired()
