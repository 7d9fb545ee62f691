"""What follows when verdicts change, within the same transaction."""

from typing import Any

from judging import audit, benchmarks
from judging.models import Judge
from leaderboard.boards import deciding_board
from leaderboard.models import Board, Entry
from leaderboard.scores.rescore import rescore
from leaderboard.workflow import switch_judge
from leaderboard.workflow.publish import publish_if_automatic


def on_verdicts_changed(*, book_ids: list[int], judge: Judge, **_: Any) -> None:
    for entry in Entry.objects.filter(runs__book_id__in=book_ids).distinct():
        benchmark = entry.benchmark
        scored_before = set(entry.scores.values_list("board_id", flat=True))
        boards = Board.objects.filter(claim_set__benchmark=benchmark, judge=judge)
        scored = [board for board in boards if rescore(entry, board)]
        board = deciding_board(entry) if entry.state == Entry.State.RECEIVED else None
        if board and board in scored and board.pk not in scored_before:
            audit.record("entry.judged", entry, benchmark=benchmark, judge=judge.name)
        # The team's published entries show how many of its submissions have been judged.
        teams_own = benchmark.entries.filter(team=entry.team_id, state=Entry.State.PUBLISHED)
        if scored and not scored_before and teams_own.exists():
            benchmarks.touch(benchmark)
        publish_if_automatic(entry)
        switch_judge.switch_if_ready(benchmark)
