"""What the two kinds of judging, offline and paid, have in common."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, InternalError, OperationalError
from django.db.models import QuerySet

from judging import jobs
from judging.models import Job
from judging.storage import StorageUnavailable

# A service is briefly unavailable. The job did not cause this, and a retry fixes it.
PASSING_TROUBLE = (OperationalError, InterfaceError, InternalError, StorageUnavailable)


class Lane(ABC):
    """Judges some jobs, one step at a time. Only the thread that calls `step` uses the database."""

    def __init__(self, scope: QuerySet[Job]) -> None:
        self.scope = scope
        self.woken = threading.Event()
        self.is_closing = False

    @abstractmethod
    def step(self) -> float:
        """Do what can be done now. Returns how many seconds the next step can wait."""

    @property
    def is_busy(self) -> bool:
        """Whether the result of any paid request is not stored yet."""
        return False

    def close(self) -> None:  # noqa: B027
        """Give back what the lane holds outside the database. Call it after the last step."""

    def rest(self, seconds: float) -> None:
        self.woken.wait(seconds)
        self.woken.clear()


@contextmanager
def pausing_on_fault(job: Job) -> Iterator[None]:
    """Pause a job that raises an unexpected error. Otherwise it would block the queue forever."""
    try:
        yield
    except PASSING_TROUBLE:
        raise
    except Exception as error:
        detail = f"See the worker's log for the traceback of the {type(error).__name__}."
        jobs.pause(job, "Judging stopped because of an error in the portal.", detail=detail)
        raise
