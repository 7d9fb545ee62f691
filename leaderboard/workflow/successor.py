"""The board of the next official judge, and the moment when it takes over."""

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
    for former in board.claim_set.boards.filter(is_official=True):
        former.is_official = False
        former.save(update_fields=["is_official"])
        stop_paid_judging(former)
    board.is_official, board.is_successor = True, False
    board.save(update_fields=["is_official", "is_successor"])
    benchmarks.touch(benchmark)
    audit.record("judge.switched", board, benchmark=benchmark, judge=board.judge.name)


def stop_paid_judging(board: Board) -> None:
    if board.judge.is_paid:
        for job in board.claim_set.jobs.filter(judge=board.judge, is_local=False):
            jobs.cancel(job)
