"""What follows when verdicts change, within the same transaction."""

from typing import Any

from judging import benchmarks
from judging.models import Judge
from leaderboard.models import Board, Entry
from leaderboard.scores.rescore import rescore
from leaderboard.workflow.publish import advance


def on_verdicts_changed(*, book_ids: list[int], judge: Judge, **_: Any) -> None:
    for entry in Entry.objects.filter(runs__book_id__in=book_ids).distinct():
        update_scores(entry, judge)


def update_scores(entry: Entry, judge: Judge) -> None:
    """Call, under the benchmark's lock, when this judge's verdicts on the entry have changed."""
    benchmark, had_score = entry.benchmark, entry.scores.exists()
    boards = Board.objects.filter(claim_set__benchmark=benchmark, judge=judge)
    scored = [board for board in boards if rescore(entry, board)]
    # The team's published entries show how many of its submissions have been judged.
    teams_own = benchmark.entries.filter(team=entry.team_id, state=Entry.State.PUBLISHED)
    if scored and not had_score and teams_own.exists():
        benchmarks.touch(benchmark)
    advance(benchmark)
