from typing import Any

from django.core.management.base import BaseCommand

from portal.ops.serving.assets import collect_static
from portal.ops.serving.webserver import WebServer


class Command(BaseCommand):
    help = "Serve pages and the API at CLAIMBOARD_WEB_BIND. Start as many as you need."

    def handle(self, **_: Any) -> None:
        collect_static()
        WebServer().run()
