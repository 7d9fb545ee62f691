"""Making the next judge's board official, once the published entries have scores on it."""

from django.db.models import QuerySet

from judging import audit, benchmarks, jobs
from judging.models import Benchmark
from leaderboard.entries import judgeable
from leaderboard.models import Board, Entry


def awaited(board: Board) -> QuerySet[Entry]:
    """The published entries that have books but no score on this board yet."""
    published = judgeable(board.claim_set.benchmark).filter(state=Entry.State.PUBLISHED)
    return published.exclude(scores__board=board)


def switch_if_ready(benchmark: Benchmark) -> None:
    board = Board.objects.filter(claim_set__benchmark=benchmark, is_successor=True).first()
    if board is None or awaited(board).exists():
        return
    retire(board.claim_set.boards.all(), "is_official")
    board.is_official, board.is_successor = True, False
    board.save(update_fields=["is_official", "is_successor"])
    benchmarks.touch(benchmark)
    audit.record("judge.switched", board, benchmark=benchmark, judge=board.judge.name)


def retire(boards: QuerySet[Board], role: str) -> None:
    """Take `is_official` or `is_successor` from the board that has it, and cancel its paid jobs."""
    for board in boards.filter(**{role: True}):
        boards.filter(pk=board.pk).update(**{role: False})
        if board.judge.is_paid:
            for job in board.claim_set.jobs.filter(judge=board.judge, is_local=False):
                jobs.cancel(job)
