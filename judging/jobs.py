"""The life of a job: opened, approved, paused, resumed, cancelled, finished."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from judging import audit, benchmarks
from judging.core.errors import Conflict
from judging.models import PENDING, Book, ClaimSet, Job, Judge, Verdict
from judging.signals import verdicts_changed
from judging.waking import wake


@transaction.atomic
def open_job(
    claim_set: ClaimSet,
    judge: Judge,
    books: Sequence[Book],
    *,
    approved: bool = False,
    priority: Job.Priority = Job.Priority.SUBMISSION,
    is_local: bool = False,
) -> Job:
    """Queue every cell of `books` that this judge has neither decided nor in hand."""
    if judge.is_imported:
        raise Conflict(f"{judge.name} is an imported record and cannot be run.")
    benchmarks.lock(claim_set.benchmark)
    runs_now = approved or not (judge.is_paid and claim_set.benchmark.needs_approval)
    job = Job.objects.create(
        judge=judge,
        claim_set=claim_set,
        priority=priority,
        is_local=is_local,
        state=Job.State.RUNNING if runs_now else Job.State.WAITING,
        approved_at=timezone.now() if runs_now else None,
    )
    job.books.set(books)
    claims = claim_set.claims
    Verdict.objects.bulk_create(
        (Verdict(book=b, claim=c, judge=judge, job=job) for b in books for c in claims),
        ignore_conflicts=True,
    )
    abandoned = Q(job=None) | Q(job__state=Job.State.CANCELLED)
    cells = Verdict.objects.filter(book__in=books, claim__in=claims, judge=judge)
    cells.filter(PENDING, abandoned).update(job=job)
    if runs_now:
        _wake_for(job)
    return job


@transaction.atomic
def approve(job: Job, *, actor: audit.Actor) -> None:
    if not _move(job, [Job.State.WAITING], Job.State.RUNNING, approved_at=timezone.now()):
        raise Conflict("This judging is not waiting for approval.")
    _record("job.approved", job, actor)
    _wake_for(job)


@transaction.atomic
def pause(job: Job, reason: str) -> None:
    if _move(job, [Job.State.RUNNING], Job.State.PAUSED, pause_reason=reason):
        _record("job.paused", job, None, reason)


@transaction.atomic
def resume(job: Job, *, actor: audit.Actor) -> None:
    if not _move(job, [Job.State.PAUSED], Job.State.RUNNING, pause_reason=""):
        raise Conflict("This judging is not paused.")
    _record("job.resumed", job, actor)
    _wake_for(job)


def cancel(job: Job) -> None:
    """Stop the work, and so the spending. Votes already cast stay."""
    _move(job, Job.UNFINISHED, Job.State.CANCELLED, finished_at=timezone.now())


def finish_if_done(job: Job) -> bool:
    """Close a job that has no pending cell, and rescore in the same transaction.

    This follows the last verdict's own commit, so that no cell waits for the benchmark's lock.
    If the worker dies in between, the sweeper calls it.
    """
    if job.verdicts.filter(PENDING).exists():
        return False
    with transaction.atomic():
        benchmarks.lock(job.claim_set.benchmark)
        if not _move(job, [Job.State.RUNNING], Job.State.DONE, finished_at=timezone.now()):
            return False
        book_ids = list(job.books.values_list("pk", flat=True))
        _record("job.finished", job, None)
        verdicts_changed.send(Job, book_ids=book_ids, judge=job.judge)
    return True


def _move(job: Job, sources: Sequence[Job.State], state: Job.State, **fields: object) -> bool:
    moved = Job.objects.filter(pk=job.pk, state__in=sources).update(state=state, **fields)
    if moved:
        job.refresh_from_db(fields=["state", *fields])
    return bool(moved)


def _record(action: str, job: Job, actor: audit.Actor, reason: str = "") -> None:
    benchmark = job.claim_set.benchmark
    audit.record(action, job, benchmark=benchmark, actor=actor, reason=reason, judge=job.judge.name)


def _wake_for(job: Job) -> None:
    if not job.is_local:
        wake("judging.tasks.work", job.pk)
