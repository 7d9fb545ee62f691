import logging
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from portal.ops.serving.assets import collect_static
from portal.ops.serving.webserver import WebServer

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Serve pages and the API at CLAIMBOARD_WEB_BIND. Start as many as you need."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--prepare-only", action="store_true", help=SUPPRESS)

    def handle(self, *, prepare_only: bool = False, **_: Any) -> None:
        if not settings.CLAIMBOARD_SIGNING_KEYS:
            logger.warning(
                "This site has no signing key, so its exports and receipts are unsigned. "
                "Set CLAIMBOARD_SIGNING_KEY; `openssl rand -hex 32` prints a key."
            )
        collect_static()
        if not prepare_only:
            WebServer().run()
