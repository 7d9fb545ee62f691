"""Judging with a language model. Many requests run at once, each in its own thread."""

import random
import threading
import time
from collections import deque

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from judging import jobs, leases
from judging.llm.results import Answer, Cause, Failure
from judging.models import Job
from judging.worker import job_inputs, provider_backoff
from judging.worker.cache_use import CacheUse, Caching
from judging.worker.lane import PASSING_TROUBLE, Lane, pausing_on_fault
from judging.worker.reserve_requests import Request, reserve
from judging.worker.save_results import record

_IDLE_SECONDS = 1.0
_BUSY_SECONDS = 0.25
_JOBS_A_PAGE = 20
_MOST_JOBS_LOADED = 32


class PaidLane(Lane):
    def __init__(self, scope: QuerySet[Job]) -> None:
        super().__init__(scope)
        self._out: dict[int, Request] = {}
        self._returned: deque[tuple[Request, Answer | Failure]] = deque()
        self._loaded: dict[int, job_inputs.Materials] = {}
        self._caches = CacheUse()
        self._renewed_at = 0.0
        self._next_step = _BUSY_SECONDS

    @property
    def is_busy(self) -> bool:
        return bool(self._out)

    def step(self) -> float:
        self._next_step = min(_BUSY_SECONDS, settings.CLAIMBOARD_LEASE_SECONDS / 4)
        self._renew_leases()
        for _ in range(len(self._returned)):
            self._record_next()
        if not self.is_closing:
            self._fill()
        self._caches.sweep(self._out.values())
        if not self._out and not self.scope.filter(state=Job.State.RUNNING).exists():
            self._loaded.clear()
            return _IDLE_SECONDS
        return self._next_step

    def close(self) -> None:
        self._caches.close()

    def _renew_leases(self) -> None:
        if time.monotonic() - self._renewed_at > settings.CLAIMBOARD_LEASE_SECONDS / 3:
            leases.renew((request.cell.pk, request.token) for request in self._out.values())
            self._renewed_at = time.monotonic()

    def _record_next(self) -> None:
        """The answer was paid for, so it stays in memory while the database is unavailable."""
        request, result = self._returned[0]
        job = request.materials.job
        with pausing_on_fault(job):
            try:
                closed_its_cell = record(request, result)
            except PASSING_TROUBLE:
                raise
            except Exception:
                self._drop(request)
                raise
            self._drop(request)
            if closed_its_cell and jobs.finish_if_done(job):
                self._loaded.pop(job.pk, None)

    def _drop(self, request: Request) -> None:
        self._out.pop(request.attempt.pk, None)
        self._returned.popleft()

    def _fill(self) -> None:
        """Send as many requests as there is room for, starting with the first job in the queue."""
        served: list[int] = []
        full_judges: set[int] = set()
        while self._room > 0:
            waiting = leases.queue(self.scope).exclude(pk__in=served).exclude(judge__in=full_judges)
            page = list(waiting[:_JOBS_A_PAGE])
            if page and page[0].resumes_by_itself:
                random.shuffle(page)  # in case the provider fails on only one of the jobs
            for job in page:
                if self._room > 0 and job.judge_id not in full_judges:
                    served.append(job.pk)
                    with pausing_on_fault(job):
                        if not self._serve(job):
                            full_judges.add(job.judge_id)
            if len(page) < _JOBS_A_PAGE:
                return

    def _serve(self, job: Job) -> bool:
        """Send the job's requests, and say whether its judge has room for more."""
        if job.resumes_by_itself and provider_backoff.is_quiet(provider_backoff.of(job)):
            return False
        loaded = self._loaded.pop(job.pk, None) or job_inputs.load(job.pk)
        if loaded is None:
            return True
        self._loaded[job.pk] = loaded
        if len(self._loaded) > _MOST_JOBS_LOADED:
            del self._loaded[next(iter(self._loaded))]
        reservation = reserve(loaded, self._room)
        for request in reservation.requests:
            caching = self._caches.plan(job, request)
            # A daemon thread, so that the process can exit even if the provider never answers.
            threading.Thread(target=self._send, args=[request, caching], daemon=True).start()
            self._out[request.attempt.pk] = request
        if reservation.next_send_at:
            wait = (reservation.next_send_at - timezone.now()).total_seconds()
            self._next_step = min(self._next_step, max(wait, 0.001))
        return reservation.leaves_room

    @property
    def _room(self) -> int:
        return int(settings.CLAIMBOARD_WORKER_REQUESTS) - len(self._out)

    def _send(self, request: Request, caching: Caching) -> None:
        """Always reports a result. Otherwise the request would keep its lease forever."""
        try:
            from judging.llm.client import ask
        except Exception as error:
            detail = f"The worker could not load its model library: {error}"
            result: Answer | Failure = Failure(Cause.REJECTED, detail)
        else:
            claim = request.materials.claims[request.cell.claim_id]
            result = ask(request.config, request.prompt, claim, **caching)
        self._returned.append((request, result))
        self.woken.set()
