"""Judging a whole benchmark again, and switching its official judge when that is done."""

from django.db import transaction
from django.db.models import Q, QuerySet

from judging import audit, benchmarks, claimsets, jobs
from judging.core.errors import Conflict
from judging.models import Benchmark, Book, Job, Judge
from leaderboard.access import Viewer
from leaderboard.boards import ensure_board, released_boards
from leaderboard.entries import start_judging
from leaderboard.models import Board, Entry, Run


def judgeable(benchmark: Benchmark) -> QuerySet[Entry]:
    """The entries in play whose books are all here."""
    absent = Book.objects.filter(Q(storage_name="") | Q(taken_down_at__isnull=False))
    entries = benchmark.entries.filter(state__in=Entry.LIVE)
    return entries.exclude(runs__book__in=absent.filter(benchmark=benchmark))


def awaited(board: Board) -> QuerySet[Entry]:
    """The published entries that have books but no score on this board yet."""
    published = judgeable(board.claim_set.benchmark).filter(state=Entry.State.PUBLISHED)
    return published.exclude(scores__board=board)


def covered_by_approval(benchmark: Benchmark) -> QuerySet[Entry]:
    """What approving a new judge pays for: the published, and submissions approved before."""
    approved = Job.objects.filter(
        judge__kind=Judge.Kind.LLM, approved_at__isnull=False, is_local=False
    )
    paid_before = Run.objects.filter(book__jobs__in=approved).values("entry")
    return judgeable(benchmark).filter(Q(state=Entry.State.PUBLISHED) | Q(pk__in=paid_before))


def judge_all(board: Board, *, approved: bool, actor: audit.Actor = None) -> None:
    """Queue every entry that the board lacks."""
    benchmark = board.claim_set.benchmark
    covered = set(covered_by_approval(benchmark).values_list("pk", flat=True)) if approved else ()
    for entry in judgeable(benchmark).exclude(scores__board=board):
        priority = Job.Priority.BACKGROUND if entry.is_published else Job.Priority.SUBMISSION
        job = start_judging(entry, board, approved=entry.pk in covered, priority=priority)
        if entry.pk in covered and job.state == Job.State.WAITING:
            jobs.approve(job, actor=actor)


@transaction.atomic
def make_official(benchmark: Benchmark, judge: Judge, by: Viewer, *, approved: bool) -> Board:
    """Judge everything under `judge`; its board becomes official once the published are done.

    Without `approved`, paid judging waits for approval where the benchmark asks for it.
    """
    by.require_maintainer(benchmark)
    if judge.is_imported:
        raise Conflict(f"{judge.name} is an imported record, so it cannot judge new uploads.")
    benchmarks.lock(benchmark)
    claim_set = claimsets.require_current(benchmark)
    if claimsets.open_draft(benchmark):
        raise Conflict("Release or discard the draft version before changing the judge.")
    board = ensure_board(claim_set, judge)
    for abandoned in claim_set.boards.filter(is_successor=True).exclude(pk=board.pk):
        abandoned.is_successor = False
        abandoned.save(update_fields=["is_successor"])
        _stop_paid_judging(abandoned)
    if not board.is_official:
        board.is_successor = True
        board.save(update_fields=["is_successor"])
        audit.record("judge.nominated", board, benchmark=benchmark, actor=by.user, judge=judge.name)
    judge_all(board, approved=approved, actor=by.user)
    benchmarks.touch(benchmark)
    switch_if_ready(benchmark)
    board.refresh_from_db()
    return board


def switch_if_ready(benchmark: Benchmark) -> None:
    """Call, under the benchmark's lock, whenever a successor may have become complete."""
    board = Board.objects.filter(claim_set__benchmark=benchmark, is_successor=True).first()
    if board is None or awaited(board).exists():
        return
    for former in board.claim_set.boards.filter(is_official=True):
        former.is_official = False
        former.save(update_fields=["is_official"])
        _stop_paid_judging(former)
    board.is_official, board.is_successor = True, False
    board.save(update_fields=["is_official", "is_successor"])
    benchmarks.touch(benchmark)
    audit.record("judge.switched", board, benchmark=benchmark, judge=board.judge.name)


@transaction.atomic
def show_first(benchmark: Benchmark, board: Board | None, by: Viewer) -> None:
    """Choose the board that visitors land on; with None, go back to the usual order."""
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    if board is not None and board not in released_boards(benchmark):
        raise Conflict("That board does not belong to a released version of this benchmark.")
    Board.objects.filter(claim_set__benchmark=benchmark).update(is_chosen=False)
    if board is not None:
        Board.objects.filter(pk=board.pk).update(is_chosen=True)
    benchmarks.touch(benchmark)
    judge = board.judge.name if board else ""
    audit.record("board.chosen", benchmark, benchmark=benchmark, actor=by.user, judge=judge)


def _stop_paid_judging(board: Board) -> None:
    if board.judge.is_paid:
        for job in board.claim_set.jobs.filter(judge=board.judge, is_local=False):
            jobs.cancel(job)
