"""What follows when verdicts change, within the same transaction."""

from typing import Any

from judging.models import Judge
from leaderboard.models import Board, Entry
from leaderboard.quota_use import charge_if_finished
from leaderboard.scores.rescore import rescore
from leaderboard.workflow.publish import advance


def on_verdicts_changed(*, book_ids: list[int], judge: Judge, **_: Any) -> None:
    for entry in Entry.objects.filter(runs__book_id__in=book_ids).distinct():
        update_scores(entry, judge)


def update_scores(entry: Entry, judge: Judge) -> None:
    """Call, under the benchmark's lock, when this judge's verdicts on the entry have changed."""
    for board in Board.objects.filter(claim_set__benchmark=entry.benchmark, judge=judge):
        rescore(entry, board)
    charge_if_finished(entry)
    advance(entry.benchmark)
