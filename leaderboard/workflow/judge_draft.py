"""Judging the published entries on a draft's new claims, so that ranks can be compared."""

from django.db.models import QuerySet

from judging import claimsets
from judging.models import Benchmark, ClaimSet, Job
from leaderboard.boards import boards_in_use
from leaderboard.entries import judgeable, start_judging
from leaderboard.models import Board, Entry, Score
from leaderboard.workflow.unsent_changes import share_verdicts


def carried_boards(benchmark: Benchmark) -> list[Board]:
    """The boards that move to the next version. Those of imported and former judges do not."""
    return list(boards_in_use(claimsets.current(benchmark)).select_related("claim_set__benchmark"))


def awaited(board: Board, draft: ClaimSet) -> QuerySet[Entry]:
    """The board's published entries that have books, but no score on the draft yet."""
    scored = Score.objects.filter(board__claim_set=draft, board__judge=board.judge)
    listed = board.scores.filter(is_listed=True)
    entries = judgeable(draft.benchmark).filter(pk__in=listed.values("entry"))
    return entries.exclude(pk__in=scored.values("entry"))


def keep_up(entry: Entry) -> None:
    """If a draft is being judged, judge this newly published entry on the draft too."""
    draft = claimsets.open_draft(entry.benchmark)
    if draft is None:
        return
    share_verdicts(draft)
    for board in carried_boards(entry.benchmark):
        if next_board := draft.boards.filter(judge=board.judge).first():
            queue(awaited(board, draft).filter(pk=entry.pk), next_board)


def queue(entries: QuerySet[Entry], board: Board) -> None:
    for entry in entries:
        start_judging(entry, board, approved=True, priority=Job.Priority.BACKGROUND)
