import os
import signal
import threading
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

import httpx
from django.conf import settings
from django.core.management.base import BaseCommand
from django.db import connections
from django.urls import reverse

from leaderboard.ledger import record
from portal import data_folder
from portal.accounts.setup import new_setup_secret
from portal.ops.demo import load_demo
from portal.ops.serving import supervisor
from portal.ops.serving.listening import HOST, listen
from portal.settings.environment import IN_PRODUCTION


class Command(BaseCommand):
    help = "Run the site and a worker on 127.0.0.1, until SIGTERM or Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free port")
        parser.add_argument("--no-demo", action="store_true", help="leave out the demo benchmark")

    def handle(self, *, port: int, no_demo: bool, **_: Any) -> None:
        with data_folder.as_only_server(settings.CLAIMBOARD_DATA_DIR), listen(port) as listener:
            address = f"http://{HOST}:{listener.getsockname()[1]}"
            os.environ.setdefault("CLAIMBOARD_URL", address)
            data_folder.migrate()
            data_folder.note_address(address)
            # In production the folder may not last, and a key that is lost cannot be made again.
            if not settings.CLAIMBOARD_SIGNING_KEYS and not IN_PRODUCTION:
                data_folder.make_signing_key()
                path = settings.CLAIMBOARD_DATA_DIR / data_folder.SIGNING_KEY_FILE
                self.stdout.write(f"Made the site's signing key, {path}. Keep a copy of that file.")
            record.start_missing()
            if not no_demo:
                load_demo()
            greeting = _greeting(address)
            connections.close_all()
            self._serve(listener.fileno(), address, greeting)

    def _serve(self, descriptor: int, address: str, greeting: str) -> None:
        stopping = threading.Event()
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *_: stopping.set())
        os.environ["CLAIMBOARD_WEB_BIND"] = f"fd://{descriptor}"
        children = [
            supervisor.Child("web server", ["portal", "web"], keep_fds=[descriptor]),
            supervisor.Child("worker", ["portal", "worker", "--beat"]),
        ]
        try:
            while not stopping.wait(0.2):
                for child in children:
                    child.keep_alive()
                if greeting and _answers(address):
                    print(greeting, flush=True)
                    greeting = ""
        finally:
            supervisor.stop(children)


def _greeting(address: str) -> str:
    lines = [f"Claimboard is running at {address}/ (Ctrl-C stops it)."]
    if secret := new_setup_secret():
        link = address + reverse("setup", args=[secret])
        lines.append(f"Open this one-time link to become its first maintainer:\n\n  {link}\n")
    return "\n".join(lines)


def _answers(address: str) -> bool:
    with suppress(httpx.TransportError):
        httpx.get(f"{address}/healthz", timeout=1, trust_env=False)
        return True
    return False
