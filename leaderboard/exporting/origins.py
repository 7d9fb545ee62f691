"""What an export says about where an entry was judged, and about changes to its record."""

from typing import Any

from django.db.models import QuerySet

from judging.core.redacting import redacted
from judging.models import Judge, Verdict
from leaderboard.core.export_format.records import CONTINUED_BY
from leaderboard.importing.records import describe_judge
from leaderboard.models import Board, Entry, Takeover


def for_provenance(entry: Entry, board: Board, canary: str) -> dict[str, Any]:
    score = board.scores.filter(entry=entry).only("board", "continued").first()
    changes = entry.record_changes.filter(was_public=True, judge_name=board.judge.name)
    return {
        "judged_where": score.judged_where if score else "",
        "record_changes": [
            {"at": each.created_at, "reason": redacted(each.reason, canary)}
            for each in changes.defer("earlier_cells")
        ],
    }


def for_judge(board: Board, verdicts: QuerySet[Verdict], canary: str) -> dict[str, Any]:
    """A record names the imported judge. This adds the one that took over, if it cast votes."""
    takeover = _takeover_behind(board, verdicts)
    if takeover is None:
        return {}
    runner = describe_judge(takeover.judge)
    stated = {"name": runner.name, "model": runner.model, **runner.details}
    overridden = {"differences": takeover.differences, "reason": redacted(takeover.reason, canary)}
    return {CONTINUED_BY: stated | (overridden if takeover.differences else {})}


def protocol_judge(board: Board) -> Judge:
    """Whose protocol file the export has: the last judge to cast votes here, even if it ended."""
    cast = Verdict.objects.filter(job__continues=board.judge).exclude(value="")
    takeover = _takeover_behind(board, cast)
    return takeover.judge if takeover else board.runner


def _takeover_behind(board: Board, verdicts: QuerySet[Verdict]) -> Takeover | None:
    if not board.judge.is_imported:
        return None
    runners = verdicts.filter(claim__listings__claim_set=board.claim_set).values("job__judge")
    takeovers = board.claim_set.benchmark.takeovers.accepted()
    return takeovers.filter(imported=board.judge, judge__in=runners).last()
