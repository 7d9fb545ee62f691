"""Making the next judge's board official, once the published entries have scores on it."""

from django.db.models import QuerySet
from django.utils import timezone

from judging import audit, benchmarks, jobs
from judging.models import Benchmark, Job, Judge
from leaderboard.entries import judgeable
from leaderboard.ledger import record
from leaderboard.models import Board, Entry, Score, Takeover
from leaderboard.scores import standings
from leaderboard.scores.rescore import rescore


def awaited(board: Board) -> QuerySet[Entry]:
    """The published entries that have books but no score on this board yet."""
    published = judgeable(board.claim_set.benchmark).filter(state=Entry.State.PUBLISHED)
    return published.exclude(scores__board=board)


def left_behind(board: Board) -> QuerySet[Entry]:
    """The entries that will never be on this board, because a book is not stored here."""
    benchmark = board.claim_set.benchmark
    stranded = benchmark.entries.filter(state__in=Entry.LIVE).exclude(pk__in=judgeable(benchmark))
    scored = Score.objects.filter(board__claim_set=board.claim_set, board__judge=board.judge)
    return stranded.exclude(pk__in=scored.values("entry")).order_by("slug")


def keep_recorded(board: Board) -> None:
    """Score the entries that have no books, but whose records cover this version's claims."""
    if board.judge.is_imported:
        recorded = left_behind(board).filter(scores__board__judge=board.judge).distinct()
        if sum(rescore(entry, board, rank=False) for entry in recorded):
            standings.rerank(board)


def taken_down(entries: QuerySet[Entry]) -> QuerySet[Entry]:
    return entries.filter(runs__book__taken_down_at__isnull=False).distinct()


def switch_if_ready(benchmark: Benchmark) -> None:
    board = Board.objects.filter(claim_set__benchmark=benchmark, is_successor=True).first()
    if board is None or awaited(board).exists():
        return
    retire(board.claim_set.boards.all(), "is_official", f"{board.judge} became the official judge.")
    board.is_official, board.is_successor = True, False
    board.save(update_fields=["is_official", "is_successor"])
    record.official(board)
    benchmarks.touch(benchmark)
    audit.record("judge.switched", board, benchmark=benchmark, judge=board.judge.name)
    for entry in taken_down(left_behind(board)):
        audit.record("entry.left_behind", entry, benchmark=benchmark, judge=board.judge.name)


def retire(boards: QuerySet[Board], role: str, reason: str = "", actor: audit.Actor = None) -> None:
    """Take `is_official` or `is_successor` from the board that has it, and stop its judging."""
    for board in boards.filter(**{role: True}):
        boards.filter(pk=board.pk).update(**{role: False})
        stop_judging(board, reason, actor)


def stop_judging(board: Board, reason: str, actor: audit.Actor) -> None:
    """Cancel the board's paid jobs, and end its takeover, if any, with this public reason."""
    benchmark = board.claim_set.benchmark
    # A draft's jobs are for this board too.
    own = Job.objects.filter(Job.on_board_of(board.judge), claim_set__benchmark=benchmark)
    for job in own.filter(judge__kind=Judge.Kind.LLM, is_local=False, state__in=Job.UNFINISHED):
        jobs.cancel(job)
    for takeover in benchmark.takeovers.active().filter(imported=board.judge):
        takeover.ended_at, takeover.end_reason = timezone.now(), reason
        takeover.save(update_fields=["ended_at", "end_reason"])
        record_takeover("takeover.ended", takeover, actor, reason)


def record_takeover(action: str, takeover: Takeover, actor: audit.Actor, reason: str = "") -> None:
    audit.record(
        action,
        takeover,
        benchmark=takeover.benchmark,
        actor=actor,
        reason=reason,
        judge=takeover.judge.name,
        continues=takeover.imported.name,
    )
