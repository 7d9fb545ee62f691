"""The submissions that wait for a record from the maintainers' own harness."""

from typing import Any

from django.db.models import QuerySet

from judging import claimsets
from judging.models import Benchmark
from leaderboard.boards import has_own_judge, record_board, released_boards
from leaderboard.entries import judgeable
from leaderboard.models import Entry, Score


def awaiting_record(benchmark: Benchmark) -> QuerySet[Entry]:
    """Uploads that no judge here will score for the imported board, or for any board at all."""
    if board := record_board(benchmark):
        return lacking_record(benchmark, board.judge.name).filter(is_imported=False)
    if benchmark.is_sealed and not has_own_judge(released_boards(benchmark)):
        return judgeable(benchmark).filter(is_imported=False).order_by("created_at")
    return Entry.objects.none()


def lacking_record(benchmark: Benchmark, judge_name: str) -> QuerySet[Entry]:
    """The entries with books that have no score from this judge on the current claims."""
    scores = Score.objects.filter(
        board__claim_set=claimsets.current(benchmark), board__judge__name=judge_name
    )
    return judgeable(benchmark).exclude(pk__in=scores.values("entry")).order_by("created_at")


def list_for_harness(benchmark: Benchmark, judge_name: str = "") -> list[dict[str, Any]]:
    """What a script has to judge, the oldest first. Nothing in it identifies a submitter."""
    board = None if judge_name else record_board(benchmark)
    entries = lacking_record(benchmark, judge_name) if judge_name else awaiting_record(benchmark)
    judge = board.judge.name if board else judge_name or None
    return [row | {"judge": judge} for row in entries.values("id", "state", "created_at")]
