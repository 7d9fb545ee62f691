"""The rows of a list of submissions."""

from dataclasses import dataclass, replace

from leaderboard.access import Viewer
from leaderboard.models import Entry, Score
from leaderboard.workflow.status import statuses_of
from portal.submissions.experiments.history import History


@dataclass(frozen=True)
class Row:
    entry: Entry
    status: str
    label: str
    # The score that counts. Until it exists, the score on the newest other board.
    score: Score | None


def rows_of(history: History, entries: list[Entry]) -> list[Row]:
    """With the score under the judge that the list is filtered by, if it is."""
    submitted = overview(history.viewer, [entry for entry in entries if not entry.is_experiment])
    known, rows = {row.entry: row for row in submitted}, []
    failed = history.viewer.experiments().filter(preview_failed=True).values_list("pk", flat=True)
    for entry in entries:
        best = next(iter(history.scores(entry.pk)), None)
        row = known.get(entry) or Row(entry, "experiment", "experiment", best)
        if entry.pk in failed:
            row = replace(row, status="error", label="preview failed")
        rows.append(replace(row, score=best) if history.asked["judge"] else row)
    return rows


def overview(viewer: Viewer, entries: list[Entry]) -> list[Row]:
    scores = Score.objects.filter(
        entry__in=entries, basis=Score.Basis.REVIEWED, board__claim_set__released_at__isnull=False
    )
    newest = {s.entry_id: s for s in scores.select_related("board__judge").order_by("board_id")}
    return [
        Row(
            e,
            status.name,
            status.label,
            (status.score or newest.get(e.pk)) if viewer.sight(e).scores else None,
        )
        for e, status in zip(entries, statuses_of(entries), strict=True)
    ]
