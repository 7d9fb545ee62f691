"""Which caches a lane's requests should write, and deleting the stored ones afterwards."""

import time
from collections.abc import Iterable
from concurrent.futures import Future, wait
from typing import TypedDict

from judging.llm.caching import Method, method_of
from judging.llm.stored_cache import StoredCache
from judging.models import PENDING, Job, Verdict
from judging.worker.reserve_requests import Request

_SWEEP_SECONDS = 1.0
_CLOSING_SECONDS = 10

# A job, a book, and a cell if the cache holds only that cell.
_Key = tuple[int, int, int | None]


class Caching(TypedDict):
    """Arguments of `ask`."""

    more_passes: bool
    more_claims: bool
    stored: StoredCache | None


class CacheUse:
    """Each worker process stores its own cache of a book, so nothing is shared or left behind."""

    def __init__(self) -> None:
        self._stored: dict[_Key, StoredCache] = {}
        self._deleting: list[Future[None]] = []
        self._swept_at = 0.0

    def plan(self, job: Job, request: Request) -> Caching:
        if job.checks_statements:
            return Caching(more_passes=False, more_claims=False, stored=None)
        more_passes = request.materials.job.judge.passes > 1
        # With more passes the whole request is written anyway, so marking the book is free.
        more_claims = bool(request.prompt.shared_by_book) and (
            more_passes or job.verdicts.filter(book=request.cell.book_id)[:2].count() > 1
        )
        stored = None
        # A paused job sends only an occasional request, to see whether its provider is back.
        is_read_again = (more_passes or more_claims) and job.state == Job.State.RUNNING
        if is_read_again and method_of(request.config) is Method.STORED:
            stored = self._stored.setdefault(_key(request), StoredCache())
        return Caching(more_passes=more_passes, more_claims=more_claims, stored=stored)

    def sweep(self, in_flight: Iterable[Request]) -> None:
        """Delete the caches of books that are done, and of jobs that have stopped."""
        if not self._stored or time.monotonic() - self._swept_at < _SWEEP_SECONDS:
            return
        self._swept_at = time.monotonic()
        idle = self._stored.keys() - set(map(_key, in_flight))
        pending = Verdict.objects.filter(
            PENDING,
            job__state=Job.State.RUNNING,
            job__in={job for job, _, _ in idle},
            book__in={book for _, book, _ in idle},
        )
        for job, book, cell in pending.values_list("job", "book", "pk"):
            idle -= {(job, book, None), (job, book, cell)}
        self._delete(idle)

    def close(self) -> None:
        """Delete every cache, and wait for that, since the process may be about to end."""
        self._delete(set(self._stored))
        wait(self._deleting, _CLOSING_SECONDS)

    def _delete(self, keys: set[_Key]) -> None:
        started = [self._stored.pop(key).delete() for key in keys]
        self._deleting = [each for each in [*self._deleting, *started] if each and not each.done()]


def _key(request: Request) -> _Key:
    cell = request.cell
    return request.materials.job.pk, cell.book_id, cell.pk if request.prompt.claim_first else None
