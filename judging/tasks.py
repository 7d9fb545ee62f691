import gc
from functools import cache
from typing import Any

from celery import shared_task, signals
from django.db.models import Exists, OuterRef

from judging import answering_models, jobs, judge_trials, leases
from judging.enqueue import wake
from judging.judges import config_of
from judging.llm.config import ModelConfig
from judging.llm.prices import is_priced
from judging.models import PENDING, Job, Judge, Trial
from judging.statements.sources import forget_unused_indexes
from judging.worker import Crew

_crew = Crew()


@signals.worker_ready.connect
def _start_judging(**_: Any) -> None:
    _crew.wake()


@signals.worker_shutdown.connect
def _stop_judging(**_: Any) -> None:
    _crew.stop()


@shared_task
def work(job_id: int) -> None:
    _crew.wake()
    # A job whose cells were all decided before it was opened has nothing to wait for.
    for job in Job.objects.filter(Job.ACTIVE, pk=job_id):
        jobs.finish_if_done(job)


@shared_task
def try_judges() -> None:
    judge_trials.run_waiting()


@shared_task
def sweep() -> None:
    """Pick up work left by a dead worker or a lost message. Leases expire by themselves."""
    leases.correct_for_clock_change()
    answering_models.fill_in_earlier_judges()
    forget_unused_indexes()
    pending = (table.objects.filter(PENDING, job=OuterRef("pk")) for table in leases.TABLES)
    for job in Job.objects.filter(Job.ACTIVE, *(~Exists(items) for items in pending)):
        jobs.finish_if_done(job)
    if Trial.objects.filter(attempt=None).exists():
        wake("judging.tasks.try_judges")
    if judge := Judge.objects.filter(kind=Judge.Kind.LLM).order_by("pk").last():
        _load_libraries(config_of(judge))


@cache
def _load_libraries(config: ModelConfig) -> None:
    """This takes seconds, so do it before a submission is waiting."""
    from judging.llm.client import preload

    preload(config)
    is_priced(config)  # loads the price lists
    # A search for garbage stops every thread, so leave out what is loaded for good.
    gc.collect()
    gc.freeze()
