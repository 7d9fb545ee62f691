"""Long work in short transactions, since SQLite lets only one process write at a time."""

import fcntl
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from typing import TypeVar

from django.conf import settings
from django.db import connection, transaction

_T = TypeVar("_T")
# A writer that waits for SQLite tries again ten times a second.
_LONGEST_PAUSE = 0.12


def is_one_writer() -> bool:
    return connection.vendor == "sqlite"


def in_steps(
    items: Iterable[_T],
    work: Callable[[_T], object],
    step: Callable[[], AbstractContextManager[object]] = transaction.atomic,
) -> None:
    seconds, remaining = settings.CLAIMBOARD_IMPORT_STEP_SECONDS, iter(items)
    if not is_one_writer():
        for item in remaining:
            work(item)
        return
    for first in remaining:
        with step():
            deadline = time.monotonic() + seconds
            for item in chain([first], remaining):
                work(item)
                if time.monotonic() >= deadline:
                    break
        if time.monotonic() >= deadline:
            time.sleep(min(seconds, _LONGEST_PAUSE))


@contextmanager
def only_import(*, wait: bool = True) -> Iterator[None]:
    """On SQLite, keep other imports out. The system frees the lock of a process that is killed."""
    if not is_one_writer():
        yield
        return
    with Path(f"{connection.settings_dict['NAME']}-import.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
