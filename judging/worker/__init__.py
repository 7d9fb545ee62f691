"""Judging one job in this process, or all of the site's in a Celery worker's two threads."""

import logging
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from judging import jobs
from judging.models import Job, Judge
from judging.worker.lane import PASSING_TROUBLE, Lane
from judging.worker.llm_lane import PaidLane
from judging.worker.offline_lane import OfflineLane

logger = logging.getLogger(__name__)


def work(job_id: int, *, on_step: Callable[[], None] = lambda: None) -> None:
    """Judge a job until it is done or paused. Safe to call from many processes at once."""
    scope = Job.objects.filter(pk=job_id)
    job = scope.filter(Job.ACTIVE).first()
    if job is None:
        return
    lane = PaidLane(scope) if job.judge.is_paid else OfflineLane(scope)
    try:
        while True:
            rest = lane.step()
            on_step()
            if not lane.is_busy:
                jobs.finish_if_done(job)
                if not scope.filter(state=Job.State.RUNNING).exists():
                    return
            lane.rest(min(rest, settings.CLAIMBOARD_BACKOFF_SECONDS))
    except KeyboardInterrupt:
        lane.is_closing = True
        if lane.is_busy:
            logger.warning("Waiting for paid requests to finish. Press Ctrl-C again to drop them.")
        while lane.is_busy:
            lane.rest(lane.step())
        raise
    finally:
        lane.close()


class Crew:
    """A worker process's judging threads.

    They read their work from the database, so they continue without the broker. A task only tells
    them to check for work now, so Celery's own threads stay free during a long job.
    """

    def __init__(self) -> None:
        self._running: list[tuple[Lane, threading.Thread]] = []
        self._starting = threading.Lock()

    def wake(self) -> None:
        with self._starting:
            if not self._running:
                for_site = Job.objects.filter(is_local=False)
                offline = OfflineLane(for_site.filter(judge__kind=Judge.Kind.OFFLINE))
                paid = PaidLane(for_site.filter(judge__kind=Judge.Kind.LLM))
                lanes: list[Lane] = [offline, paid]
                for lane in lanes:
                    name = type(lane).__name__
                    thread = threading.Thread(target=_serve, args=[lane], name=name, daemon=True)
                    self._running.append((lane, thread))
                    thread.start()
        for lane, _ in self._running:
            lane.woken.set()

    def stop(self) -> None:
        """Send no more requests, and wait up to one lease period for the remaining answers."""
        for lane, _ in self._running:
            lane.is_closing = True
            lane.woken.set()
        deadline = time.monotonic() + settings.CLAIMBOARD_LEASE_SECONDS
        for _, thread in self._running:
            thread.join(max(0, deadline - time.monotonic()))


def _serve(lane: Lane) -> None:
    while not lane.is_closing or lane.is_busy:
        try:
            lane.rest(lane.step())
        except Exception as error:
            if isinstance(error, PASSING_TROUBLE):
                logger.warning("Judging is waiting for the database or the file store: %s", error)
            else:
                logger.exception("Judging failed with an unexpected error")
            connection.close()
            time.sleep(min(1, settings.CLAIMBOARD_LEASE_SECONDS / 6))
    lane.close()
    connection.close()
