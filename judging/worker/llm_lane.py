"""Judging with a language model. Many requests run at once, each in its own thread."""

import random
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from judging import jobs, leases
from judging.llm.results import Answer, Cause, Failure
from judging.models import Job
from judging.worker import job_inputs, provider_backoff, statement_inputs
from judging.worker.cache_use import CacheUse
from judging.worker.lane import PASSING_TROUBLE, Lane, pausing_on_fault
from judging.worker.reserve_requests import AnyMaterials, Request, reserve
from judging.worker.save_results import give_back, record
from judging.worker.standby import Ready, Standby

_IDLE_SECONDS = 1.0
_BUSY_SECONDS = 0.5
_JOBS_A_PAGE = 20
_MOST_JOBS_LOADED = 32
# Replies that come together are stored a few at a time, so that their slots are not all idle.
_FEWEST_STORED_TOGETHER = 4


@dataclass
class _Returned:
    request: Request
    result: Answer | Failure | None  # None if it was never sent


class PaidLane(Lane):
    def __init__(self, scope: QuerySet[Job]) -> None:
        super().__init__(scope)
        self._out: dict[int, Request] = {}
        self._returned: deque[_Returned] = deque()
        self._standby: dict[int, Standby] = defaultdict(Standby)  # by judge
        self._loaded: dict[int, AnyMaterials] = {}
        self._statements = statement_inputs.StatementLoader(self.woken)
        self._caches = CacheUse()
        self._renewed_at = 0.0
        self._fill_at = 0.0

    @property
    def is_busy(self) -> bool:
        return bool(self._out)

    def step(self) -> float:
        self._renew_leases()
        for standby in self._standby.values():
            if self.is_closing or standby.is_stale:
                self._give_back(standby)
        together = max(_FEWEST_STORED_TOGETHER, len(self._out) // 4)
        replies, freed = len(self._returned), 0
        for _ in range(replies):
            freed += self._record_next()
            if freed == together:
                self._fill()
                freed = 0
        is_due = time.monotonic() >= self._fill_at and not self._returned
        if freed or not replies or is_due:
            self._fill()
        self._caches.sweep(self._out.values())
        if not self._out and not self.scope.filter(state=Job.State.RUNNING).exists():
            self._loaded.clear()
            return _IDLE_SECONDS
        return max(self._fill_at - time.monotonic(), 0.001)

    def close(self) -> None:
        self._caches.close()

    def _renew_leases(self) -> None:
        if time.monotonic() - self._renewed_at > settings.CLAIMBOARD_LEASE_SECONDS / 3:
            for each in self._out.values():
                leases.renew([(each.cell.pk, each.token)], leases.table_of(each.materials.job))
            self._renewed_at = time.monotonic()

    def _record_next(self) -> bool:
        """Store a reply, and say whether that left its slot free.

        The answer was paid for, so it stays in memory while the database is unavailable.
        """
        returned = self._returned[0]
        request, result, job = returned.request, returned.result, returned.request.materials.job
        standby = self._standby[job.judge_id]
        if isinstance(result, Failure):
            self._give_back(standby)
        elif result:
            standby.reply_seconds = result.seconds
        with pausing_on_fault(job):
            try:
                closed_its_cell = record(request, result) if result else False
                if result is None:
                    give_back(request)
            except PASSING_TROUBLE:
                raise
            except Exception:
                self._drop_next()
                raise
            self._drop_next()
            # Only now, so that a killed worker never loses more replies than it has slots.
            is_in_time = isinstance(result, Answer) and not standby.is_stale
            ready = standby.take() if is_in_time else None
            if ready:
                self._start(ready)
            goes_on = ready is not None and ready.request.materials.job.pk == job.pk
            if closed_its_cell and not goes_on and jobs.finish_if_done(job):
                self._loaded.pop(job.pk, None)
        return ready is None

    def _drop_next(self) -> None:
        self._out.pop(self._returned.popleft().request.attempt.pk, None)

    def _give_back(self, standby: Standby) -> None:
        while ready := standby.take():
            self._returned.append(_Returned(ready.request, None))

    def _fill(self) -> None:
        """Send as many requests as there is room for, starting with the first job in the queue."""
        self._fill_at = time.monotonic() + min(_BUSY_SECONDS, settings.CLAIMBOARD_LEASE_SECONDS / 4)
        stopped = self.scope.exclude(state=Job.State.RUNNING)
        for standby in self._standby.values():
            if standby and stopped.filter(pk__in=standby.job_ids).exists():
                self._give_back(standby)
        served: list[int] = []
        full_judges: set[int] = set()
        while self._room > 0 and not self.is_closing:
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
        loaded = self._loaded.pop(job.pk, None)
        if loaded is None or loaded.job.claim_set_id != job.claim_set_id:  # as after an erratum
            loaded = (
                self._statements.load(job) if job.checks_statements else job_inputs.load(job.pk)
            )
        if loaded is None:
            return True
        self._loaded[job.pk] = loaded
        if len(self._loaded) > _MOST_JOBS_LOADED:
            del self._loaded[next(iter(self._loaded))]
        standby = self._standby[job.judge_id]
        own = sum(each.materials.job.judge_id == job.judge_id for each in self._out.values())
        reservation = reserve(
            loaded, self._room, early=standby.wanted(own), without_slot=len(standby)
        )
        for number, request in enumerate(reservation.requests):
            ready = Ready(request, self._caches.plan(job, request), time.monotonic())
            self._out[request.attempt.pk] = request
            if number < reservation.slots:
                self._start(ready)
            else:
                standby.add(ready)
        if reservation.next_send_at:
            wait = (reservation.next_send_at - timezone.now()).total_seconds()
            self._fill_at = min(self._fill_at, time.monotonic() + wait)
        return reservation.leaves_room

    @property
    def _room(self) -> int:
        sent = len(self._out) - sum(map(len, self._standby.values()))
        return int(settings.CLAIMBOARD_WORKER_REQUESTS) - sent

    def _start(self, ready: Ready) -> None:
        # A daemon thread, so that the process can exit even if the provider never answers.
        try:
            threading.Thread(target=self._send, args=[ready], daemon=True).start()
        except RuntimeError:  # the system has no more threads
            self._returned.append(_Returned(ready.request, None))
            raise

    def _send(self, ready: Ready) -> None:
        self._returned.append(_Returned(ready.request, _ask(ready)))
        self.woken.set()


def _ask(ready: Ready) -> Answer | Failure:
    """Always gives a result. Otherwise the request would keep its lease forever."""
    try:
        from judging.llm.client import ask
    except Exception as error:
        return Failure(Cause.REJECTED, f"The worker could not load its model library: {error}")
    request, materials = ready.request, ready.request.materials
    if isinstance(materials, statement_inputs.StatementMaterials):
        statement = materials.statements[request.cell.pk]
        return statement_inputs.check(request.config, statement, materials.open_index)
    claim = materials.claims[request.cell.claim_id]
    return ask(request.config, request.prompt, claim, **ready.caching)
