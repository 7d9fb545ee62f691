"""The submissions that wait for a record from the maintainers' own harness."""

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
