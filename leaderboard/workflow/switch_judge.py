"""Judging a whole benchmark again, and switching its official judge when that is done."""

from django.db import transaction
from django.db.models import Q, QuerySet

from judging import audit, benchmarks, claimsets, jobs, sources
from judging.core.errors import Conflict, NotAllowed
from judging.core.humanize import listed
from judging.judges import offline_judge
from judging.models import Benchmark, ClaimSet, Job, Judge
from leaderboard.access import Viewer
from leaderboard.boards import ensure_board, released_boards
from leaderboard.entries import judgeable as judgeable
from leaderboard.entries import start_judging
from leaderboard.ledger import record
from leaderboard.models import Board, Entry, Run
from leaderboard.workflow import second_opinion_jobs
from leaderboard.workflow.first_board import note_first_board
from leaderboard.workflow.publish import advance
from leaderboard.workflow.successor import awaited as awaited
from leaderboard.workflow.successor import keep_recorded, left_behind, retire, taken_down
from leaderboard.workflow.successor import switch_if_ready as switch_if_ready


def covered_by_approval(benchmark: Benchmark) -> QuerySet[Entry]:
    """Approving a new judge pays for published entries and for submissions approved before."""
    approved = Job.objects.filter(
        judge__kind=Judge.Kind.LLM, approved_at__isnull=False, is_local=False
    )
    paid_before = Run.objects.filter(book__jobs__in=approved).values("entry")
    return judgeable(benchmark).filter(Q(state=Entry.State.PUBLISHED) | Q(pk__in=paid_before))


def judge_all(board: Board, *, approved: bool, actor: audit.Actor = None) -> None:
    """Queue every entry that has no score on the board."""
    benchmark = board.claim_set.benchmark
    covered = set(covered_by_approval(benchmark).values_list("pk", flat=True)) if approved else ()
    for entry in judgeable(benchmark).exclude(scores__board=board):
        priority = Job.Priority.BACKGROUND if entry.is_published else Job.Priority.SUBMISSION
        job = start_judging(entry, board, approved=entry.pk in covered, priority=priority)
        if entry.pk in covered and job.state == Job.State.WAITING:
            jobs.approve(job, actor=actor)


def adopt(benchmark: Benchmark, judge: Judge, by: Viewer) -> None:
    """Refuse a judge that the benchmark may not use. A site maintainer's choice allows it."""
    judge.require_runnable()
    if not by.judges_for(benchmark).filter(pk=judge.pk).exists():
        raise NotAllowed("This benchmark may not use that judge. Ask a site maintainer.")
    sources.require_for(claimsets.current(benchmark), judge)
    if judge.is_paid:
        benchmark.allowed_judges.add(judge)


@transaction.atomic
def make_official(benchmark: Benchmark, judge: Judge, by: Viewer, *, approved: bool) -> Board:
    """Judge every entry with `judge`, which becomes official once published entries have scores.

    Without `approved`, paid judging waits for approval where the benchmark asks for it.
    """
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    adopt(benchmark, judge, by)
    return nominate(ensure_board(version_to_judge(benchmark), judge), by, approved=approved)


def version_to_judge(benchmark: Benchmark) -> ClaimSet:
    claim_set = claimsets.require_current(benchmark)
    if claimsets.open_draft(benchmark):
        raise Conflict("Release or discard the draft version before changing the judge.")
    return claim_set


def nominate(board: Board, by: Viewer, *, approved: bool) -> Board:
    """Start the change to this board. Call under the benchmark's lock."""
    benchmark, judge = board.claim_set.benchmark, board.judge
    others = board.claim_set.boards.exclude(pk=board.pk)
    retire(others, "is_successor", f"The maintainers chose {judge} instead.", by.user)
    # The entries' own jobs must be able to take the cells of this judge's sample.
    for sample in Job.objects.filter(takeovers__benchmark=benchmark, judge=judge):
        jobs.cancel(sample)
    record.judges(benchmark)
    second_opinion_jobs.promote(board)
    if not board.is_official:
        board.is_successor = True
        board.save(update_fields=["is_successor"])
        audit.record("judge.nominated", board, benchmark=benchmark, actor=by.user, judge=judge.name)
    keep_recorded(board)
    judge_all(board, approved=approved, actor=by.user)
    benchmarks.touch(benchmark)
    advance(benchmark)
    board.refresh_from_db()
    return board


@transaction.atomic
def cancel_switch(benchmark: Benchmark, by: Viewer) -> Board:
    """Keep the present judge. The other's verdicts are kept, so starting again reuses them."""
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    successors = Board.objects.filter(claim_set__benchmark=benchmark, is_successor=True)
    board = successors.first()
    if board is None:
        raise Conflict("No change of judge is under way. To go back, choose the earlier judge.")
    retire(successors, "is_successor", "The change of judge was cancelled.", by.user)
    name = board.judge.name
    audit.record("judge.switch_cancelled", board, benchmark=benchmark, actor=by.user, judge=name)
    benchmarks.touch(benchmark)
    advance(benchmark)
    return board


def describe_left_behind(board: Board) -> list[str]:
    """For a command: a sentence for each group of entries that cannot be judged for the board."""
    entries = left_behind(board)
    groups = {
        "a book was taken down": taken_down(entries),
        "the books are not stored here": entries.exclude(pk__in=taken_down(entries)),
    }
    return [
        f"Not on the board of {board.judge.name}, because {cause}: {listed(names)}."
        for cause, group in groups.items()
        if (names := [entry.slug if entry.is_published else entry.reference for entry in group])
    ]


@transaction.atomic
def show_first(benchmark: Benchmark, board: Board | None, by: Viewer) -> None:
    """Choose the board that visitors see first; with None, go back to the usual order."""
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    if board is not None and board not in released_boards(benchmark):
        raise Conflict("That board does not belong to a released version of this benchmark.")
    if board is not None and board.is_only_second_opinion:
        raise Conflict("A second opinion cannot be shown first. Make its judge official instead.")
    Board.objects.filter(claim_set__benchmark=benchmark).update(is_chosen=False)
    if board is not None:
        Board.objects.filter(pk=board.pk).update(is_chosen=True)
    benchmarks.touch(benchmark)
    judge = board.judge.name if board else ""
    audit.record("board.chosen", benchmark, benchmark=benchmark, actor=by.user, judge=judge)
    note_first_board(benchmark, tell=False)


def replace_old_offline_judge() -> None:
    """After an upgrade that changed the offline judge, judge the books with its new version."""
    judge = offline_judge()
    earlier = Judge.objects.filter(kind=Judge.Kind.OFFLINE).exclude(pk=judge.pk)
    Benchmark.objects.filter(first_judge__in=earlier).update(first_judge=judge)
    for benchmark in Benchmark.objects.filter(claim_sets__boards__judge__in=earlier).distinct():
        with transaction.atomic():
            benchmarks.lock(benchmark)
            benchmarks.touch(benchmark)
            record.judges(benchmark)
            for job in Job.objects.filter(claim_set__benchmark=benchmark, judge__in=earlier):
                jobs.cancel(job)
            claim_set = claimsets.current(benchmark)
            if claim_set and (old := claim_set.boards.filter(judge__in=earlier)):
                board = ensure_board(claim_set, judge)
                was_next = old.filter(is_successor=True).update(is_successor=False)
                has_next = claim_set.boards.filter(is_successor=True).exists()
                if not has_next and (was_next or old.filter(is_official=True).exists()):
                    Board.objects.filter(pk=board.pk).update(is_successor=True)
                judge_all(board, approved=True)
                advance(benchmark)
