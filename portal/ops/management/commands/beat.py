from typing import Any

from django.core.management.base import BaseCommand

from portal.celery import app


class Command(BaseCommand):
    help = "Tell the workers regularly to look for unfinished work. One such process is enough."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        app.start(["--quiet", "beat"])
