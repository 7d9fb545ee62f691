"""Deleting leftovers on the web server's own machine, which a worker may not be able to reach."""

import logging
import time
from collections.abc import Callable
from threading import Thread

from django.conf import settings
from django.db import connections

from leaderboard.exporting import copies
from leaderboard.importing import loose_ends, steps

logger = logging.getLogger(__name__)


def start() -> None:
    chores = [copies.delete_outdated]
    if steps.is_one_writer():
        chores.append(loose_ends.tidy_killed_import)
    for chore in chores:
        Thread(target=_repeat, args=[chore], daemon=True).start()


def _repeat(chore: Callable[[], None]) -> None:
    while True:
        try:
            chore()
        except Exception as error:  # such as an outage, which must not end the thread
            logger.warning("Could not run %s: %s", chore.__name__, error)
        finally:
            connections.close_all()
        time.sleep(settings.CLAIMBOARD_SWEEP_SECONDS)
