from typing import Any

from django.core.management.base import BaseCommand

from portal.celery import app
from portal.ops.startup import require_migrated

# Workers share their work through the database, so they have nothing to tell each other.
ARGUMENTS = "--quiet worker --without-mingle --without-gossip --without-heartbeat"


class Command(BaseCommand):
    help = "Judge and check uploads. Start as many as you need, on any machine."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        require_migrated()
        app.start(ARGUMENTS.split())
