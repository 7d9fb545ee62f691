from typing import Any

from django.core.management.base import BaseCommand

from portal.celery import app


class Command(BaseCommand):
    help = "Have the workers sweep for lost work. One is enough, and a second does no harm."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        app.start(["--quiet", "beat"])
