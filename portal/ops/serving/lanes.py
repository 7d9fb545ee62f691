"""Separate threads for pages, uploads and exports, so that a burst of one cannot stop the others.

The server's own threads only wait for a lane and send its answer. They never use the database.
"""

import json
import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import Semaphore
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

logger = logging.getLogger(__name__)

# For the pages that wait, and for sending answers.
_SPARE_THREADS = 32


class _Lane:
    def __init__(self, name: str, at_once: int, waiting: int) -> None:
        self.name, self.waiting = name, waiting
        self.threads = ThreadPoolExecutor(at_once, thread_name_prefix=name)
        self.places = Semaphore(at_once + waiting)


def threads_needed() -> int:
    """So many that full lanes of uploads and exports leave some for the pages."""
    heavy = settings.CLAIMBOARD_UPLOADS_AT_ONCE + settings.CLAIMBOARD_EXPORTS_AT_ONCE
    waiting = 2 * settings.CLAIMBOARD_WAITING_REQUESTS
    return int(settings.CLAIMBOARD_PAGES_AT_ONCE + heavy + waiting + _SPARE_THREADS)


class Lanes:
    def __init__(self, application: WSGIApplication) -> None:
        self.application = application
        waiting = settings.CLAIMBOARD_WAITING_REQUESTS
        self.pages = ThreadPoolExecutor(settings.CLAIMBOARD_PAGES_AT_ONCE, "pages")
        self.uploads = _Lane("uploads", settings.CLAIMBOARD_UPLOADS_AT_ONCE, waiting)
        self.exports = _Lane("exports", settings.CLAIMBOARD_EXPORTS_AT_ONCE, waiting)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"].endswith("/export.zip"):
            lane = self.exports
        elif environ.get("CONTENT_TYPE", "").lower().startswith("multipart/"):
            lane = self.uploads
        else:
            return self.pages.submit(self.application, environ, start_response).result()
        if not lane.places.acquire(blocking=False):
            return _refuse(lane, environ, start_response)
        try:
            return lane.threads.submit(self.application, environ, start_response).result()
        finally:
            lane.places.release()


def _refuse(lane: _Lane, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
    message = (
        f"The site is busy: the limit of {lane.waiting} waiting {lane.name} is reached. "
        "Nothing was stored or counted. Try again in a minute."
    )
    logger.warning("Too many %s are waiting. See CLAIMBOARD_WAITING_REQUESTS.", lane.name)
    is_api = environ["PATH_INFO"].startswith("/api/v1/")
    kind = "application/json" if is_api else "text/plain"
    start_response("503 Service Unavailable", [("Content-Type", kind), ("Retry-After", "30")])
    return [(json.dumps({"detail": message}) if is_api else message).encode()]
