from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from portal.ops.serving.assets import collect_static
from portal.ops.startup import require_migrated
from portal.ops.webserver import WebServer


class Command(BaseCommand):
    help = "Serve pages and the API at CLAIMBOARD_WEB_BIND. Start as many as you need."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--prepare", action="store_true", help="only collect static files")

    def handle(self, *, prepare: bool, **_: Any) -> None:
        collect_static()
        if not prepare:
            require_migrated()
            WebServer().run()
