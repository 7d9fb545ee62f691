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

# A service is away for a moment. That is no fault of a job's, and trying again mends it.
PASSING_TROUBLE = (OperationalError, InterfaceError, InternalError, StorageUnavailable)


class Lane(ABC):
    """Judges some jobs, a step at a time. Only the thread that steps uses the database."""

    def __init__(self, scope: QuerySet[Job]) -> None:
        self.scope = scope
        self.woken = threading.Event()
        self.is_closing = False

    @abstractmethod
    def step(self) -> float:
        """Do what can be done now, and say how many seconds may pass before the next step."""

    @property
    def is_busy(self) -> bool:
        """Whether something that was paid for has yet to be stored."""
        return False

    def rest(self, seconds: float) -> None:
        self.woken.wait(seconds)
        self.woken.clear()


@contextmanager
def pausing_on_fault(job: Job) -> Iterator[None]:
    """Pause a job that trips the worker, or it would stand at the head of the queue for ever."""
    try:
        yield
    except PASSING_TROUBLE:
        raise
    except Exception as error:
        detail = f"The worker's log has the trace of a {type(error).__name__}."
        jobs.pause(job, "Judging met a fault in the portal itself.", detail=detail)
        raise
