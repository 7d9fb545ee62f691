import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning
from django.core.management.base import BaseCommand

from portal.celery import app

# Workers share their work through the database, so they have nothing to tell each other.
ARGUMENTS = ["--quiet", "worker", "--without-mingle", "--without-gossip", "--without-heartbeat"]


class Command(BaseCommand):
    help = "Judge and check uploads. Start as many as you need, on any machine."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--beat", action="store_true", help="also do the work of `beat`")

    def handle(self, *, beat: bool, **_: Any) -> None:
        # Celery warns against running as root because of pickled messages. Ours are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        app.start([*ARGUMENTS, "--beat"] if beat else ARGUMENTS)
