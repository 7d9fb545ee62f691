"""Telling maintainers when visitors begin to see another board first."""

from judging import audit
from judging.models import Benchmark
from leaderboard.boards import first_board
from leaderboard.models.boards import FirstBoard


def note_first_board(benchmark: Benchmark, *, tell: bool = True) -> None:
    """Call under the benchmark's lock, after anything that can change the order of its boards."""
    board = first_board(benchmark)
    if board is None:
        return
    name, version = board.judge.name, board.claim_set.version
    known = FirstBoard.objects.filter(benchmark=benchmark).first()
    if known and (known.judge_name, known.version) == (name, version):
        return
    shown = {"judge_name": name, "version": version}
    FirstBoard.objects.update_or_create(benchmark=benchmark, defaults=shown)
    if known and tell:
        detail = {"judge": name, "version": version, "previous": str(known)}
        audit.record(
            "board.first_changed", board, benchmark=benchmark, actor=None, reason="", **detail
        )
