"""Opening, approving, pausing, resuming, cancelling and finishing jobs."""

from collections.abc import Iterable, Sequence
from itertools import product

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from judging import audit, benchmarks, leases
from judging.copies import copy_verdicts
from judging.core.errors import Conflict
from judging.enqueue import wake
from judging.models import (
    PENDING,
    UNANSWERED,
    Book,
    Claim,
    ClaimSet,
    Job,
    Judge,
    ProviderHealth,
    Verdict,
)
from judging.signals import statements_changed, verdicts_changed

_UNPAUSED = {"pause_kind": "", "pause_reason": "", "pause_detail": ""}
# We can't tell whether a command is still running, so its job counts as abandoned too.
_ABANDONED = Q(job=None) | Q(job__state=Job.State.CANCELLED) | Q(job__is_local=True)
# A judge study's job scores no entry, so an entry's own job must not wait for it.
_ABANDONED |= Q(job__studies__isnull=False)


@transaction.atomic
def open_job(
    claim_set: ClaimSet,
    judge: Judge,
    books: Sequence[Book],
    *,
    cells: Iterable[tuple[Book, Claim]] | None = None,
    approved: bool = False,
    priority: Job.Priority = Job.Priority.SUBMISSION,
    is_local: bool = False,
    continues: Judge | None = None,
) -> Job:
    """Queue `cells` (by default, all cells of `books`), except those already decided or queued.

    The verdicts are stored under `continues`, if it is given.
    """
    judge.require_runnable()
    benchmarks.lock(claim_set.benchmark)
    runs_now = approved or not (judge.is_paid and claim_set.benchmark.needs_approval)
    job = Job.objects.create(
        judge=judge,
        continues=None if continues == judge else continues,
        claim_set=claim_set,
        priority=priority,
        is_local=is_local,
        state=Job.State.RUNNING if runs_now else Job.State.WAITING,
        approved_at=timezone.now() if runs_now else None,
    )
    job.books.set(books)
    wanted = product(books, claim_set.claims) if cells is None else cells
    _take_cells(job, {(book.pk, claim.pk) for book, claim in wanted})
    if runs_now:
        _wake_for(job)
    return job


def _take_cells(job: Job, wanted: set[tuple[int, int]]) -> None:
    books, judge = {book for book, _ in wanted}, job.board_judge_id
    if job.judge.is_paid:
        _copy_decided(job, wanted)
    left = Verdict.objects.filter(PENDING, _ABANDONED, book__in=books, judge=judge)
    adopted = [pk for pk, *cell in left.values_list("pk", "book", "claim") if tuple(cell) in wanted]
    Verdict.objects.filter(pk__in=adopted).update(job=job)
    # In book order, which is the order of judging, so that a book stays in the provider's cache.
    Verdict.objects.bulk_create(
        (Verdict(book_id=b, claim_id=c, judge_id=judge, job=job) for b, c in sorted(wanted)),
        ignore_conflicts=True,
    )


def _copy_decided(job: Job, wanted: set[tuple[int, int]]) -> None:
    """Reuse the votes that the job's judge has cast for another board, but not the rulings."""
    cells = Verdict.objects.filter(book__in={book for book, _ in wanted})
    cast = cells.filter(job__judge=job.judge).exclude(judge=job.board_judge_id).exclude(value="")
    found = {key: cell for cell in cast if (key := (cell.book_id, cell.claim_id)) in wanted}
    if not found:
        return
    own = cells.filter(judge=job.board_judge_id)
    unstarted = own.filter(PENDING, _ABANDONED, votes=None).values_list("pk", "book", "claim")
    own.filter(pk__in=[pk for pk, b, c in unstarted if (b, c) in found]).delete()
    new = sorted(found.keys() - set(own.values_list("book", "claim")))
    originals = (found[key] for key in new)
    copy_verdicts(originals, with_rulings=False, judge_id=job.board_judge_id, job_id=job.pk)


@transaction.atomic
def approve(job: Job, *, actor: audit.Actor) -> None:
    if not _move(job, [Job.State.WAITING], Job.State.RUNNING, approved_at=timezone.now()):
        raise Conflict("This judging is not waiting for approval.")
    _record("job.approved", job, actor)
    _wake_for(job)


@transaction.atomic
def take_back_approval(job: Job, *, actor: audit.Actor) -> None:
    """Stop spending until the job is approved again. Its votes and what it has spent are kept."""
    if not _move(job, [Job.State.RUNNING], Job.State.WAITING, approved_at=None):
        raise Conflict("This judging is not running.")
    _record("job.stopped", job, actor)


def pause(job: Job, reason: str, *, detail: str = "") -> None:
    """Pause only this job. Anyone can read `reason`, but only maintainers can read `detail`."""
    pause_all(Job.objects.filter(pk=job.pk), Job.Pause.JOB, reason, detail)
    job.refresh_from_db(fields=["state", *_UNPAUSED])


@transaction.atomic
def pause_all(affected: QuerySet[Job], kind: Job.Pause, reason: str, detail: str) -> None:
    """Pause the running jobs, and update the reason on jobs that wait for their provider."""
    fields = {"pause_kind": kind, "pause_reason": reason, "pause_detail": detail}
    # Also report a job that was waiting for its provider and is now blocked by something else.
    news = Q(state=Job.State.RUNNING) if kind == Job.Pause.PROVIDER else Job.ACTIVE
    newly_paused = _locked(affected.filter(news))
    affected.filter(Job.ACTIVE).update(state=Job.State.PAUSED, **fields)
    _record_for_each_benchmark("job.paused", newly_paused, None, reason)


@transaction.atomic
def resume(job: Job, *, actor: audit.Actor) -> None:
    """Resume the job, and the benchmark's other jobs that are paused for the same reason."""
    leases.lock_judge(job.judge_id)
    paused = Job.objects.filter(state=Job.State.PAUSED)
    kind = paused.filter(pk=job.pk).values_list("pause_kind", flat=True).first()
    if kind is None:
        raise Conflict("This judging is not paused.")
    alike = paused.filter(
        pause_kind=kind, is_local=job.is_local, claim_set__benchmark=job.claim_set.benchmark_id
    )
    if kind == Job.Pause.PROVIDER:
        ProviderHealth.objects.filter(judge=job.judge, is_local=job.is_local).delete()
        alike = alike.filter(judge=job.judge)
    elif kind != Job.Pause.MONTH_CAP:
        alike = alike.filter(pk=job.pk)
    resume_all(alike, actor=actor)
    job.refresh_from_db(fields=["state", *_UNPAUSED])
    _wake_for(job)


@transaction.atomic
def resume_all(affected: QuerySet[Job], *, actor: audit.Actor = None) -> None:
    resumed = _locked(affected.filter(state=Job.State.PAUSED))
    ids = [job.pk for job in resumed]
    Job.objects.filter(pk__in=ids).update(state=Job.State.RUNNING, **_UNPAUSED)
    _record_for_each_benchmark("job.resumed", resumed, actor)


def cancel(job: Job) -> None:
    """Stop the work and its spending. The votes so far and any pause reason are kept."""
    _move(job, Job.UNFINISHED, Job.State.CANCELLED, finished_at=timezone.now())


def reopen(job: Job) -> None:
    """Undo `cancel`. The job keeps its votes, its approval and what it has spent of its cap."""
    fields: dict[str, object] = {"finished_at": None}
    if job.approved_at is None and job.claim_set.benchmark.needs_approval:
        state = Job.State.WAITING
    elif job.pause_kind == Job.Pause.JOB:
        state = Job.State.PAUSED  # only a maintainer may resume it
    else:  # a worker pauses it again if the cause is still there
        state = Job.State.RUNNING
        fields |= {"approved_at": job.approved_at or timezone.now(), **_UNPAUSED}
    if _move(job, [Job.State.CANCELLED], state, **fields):
        books = job.books.values_list("pk", flat=True)
        _take_cells(job, set(product(books, (claim.pk for claim in job.claim_set.claims))))
        _wake_for(job)


def finish_if_done(job: Job) -> bool:
    """Close a job that has no pending cell, and rescore in the same transaction.

    Call this after the last verdict is committed, so that no cell waits for the benchmark's lock.
    If the worker dies in between, the sweeper calls it.
    """
    items = leases.items_of(job)
    if items.filter(PENDING).exists():
        return False
    with transaction.atomic():
        benchmarks.lock(job.claim_set.benchmark)
        started = [Job.State.RUNNING, Job.State.PAUSED]
        if not _move(job, started, Job.State.DONE, finished_at=timezone.now(), **_UNPAUSED):
            return False
        _record("job.finished", job, None, unanswered=items.filter(UNANSWERED).count())
        if job.checks_statements:
            book_ids = list(set(items.values_list("book", flat=True)))
            if not job.is_local:
                statements_changed.send(Job, benchmark=job.claim_set.benchmark, book_ids=book_ids)
            return True
        book_ids = list(job.books.values_list("pk", flat=True))
        if not book_ids:  # no score changes, but the judge's agreement with the ratings may
            benchmarks.touch(job.claim_set.benchmark)
        verdicts_changed.send(Job, book_ids=book_ids, judge=job.continues or job.judge)
    return True


def _move(job: Job, sources: Sequence[Job.State], state: Job.State, **fields: object) -> bool:
    moved = Job.objects.filter(pk=job.pk, state__in=sources).update(state=state, **fields)
    if moved:
        job.refresh_from_db(fields=["state", *fields])
    return bool(moved)


def _locked(found: QuerySet[Job]) -> list[Job]:
    locking = found.select_for_update(of=["self"], no_key=True)
    return list(locking.select_related("claim_set").defer("claim_set__estate").order_by("pk"))


def _record_for_each_benchmark(
    action: str, moved: list[Job], actor: audit.Actor, reason: str = ""
) -> None:
    """One event per benchmark: each event sends an email, and an outage can pause many jobs."""
    by_benchmark: dict[int, list[Job]] = {}
    for job in moved:
        by_benchmark.setdefault(job.claim_set.benchmark_id, []).append(job)
    for group in by_benchmark.values():
        first = Job.objects.get(pk=min(group, key=lambda job: job.priority).pk)
        _record(action, first, actor, reason, jobs=len(group))


def _record(action: str, job: Job, actor: audit.Actor, reason: str = "", **counts: int) -> None:
    # A command reports to its own terminal.
    if not job.is_local:
        benchmark, judge = job.claim_set.benchmark, job.judge.name
        audit.record(
            action, job, benchmark=benchmark, actor=actor, reason=reason, judge=judge, **counts
        )


def _wake_for(job: Job) -> None:
    if not job.is_local:
        wake("judging.tasks.work", job.pk)
