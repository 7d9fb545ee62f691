"""The rows of a list of submissions."""

from dataclasses import dataclass

from leaderboard.access import Viewer
from leaderboard.models import Entry, Score
from leaderboard.status import status_of
from portal.submissions.quotas import never_judged


@dataclass(frozen=True)
class Row:
    entry: Entry
    status: str
    # The newest under the official judge, else under any.
    score: Score | None


def overview(viewer: Viewer, entries: list[Entry]) -> list[Row]:
    """Only those still being judged take queries of their own, and a team has few of them."""
    scores = Score.objects.filter(
        entry__in=entries, basis=Score.Basis.REVIEWED, board__claim_set__released_at__isnull=False
    )
    best_last = scores.select_related("board__judge").order_by("board__is_official", "board_id")
    by_entry = {score.entry_id: score for score in best_last}
    unjudged = never_judged(entries)

    def status(entry: Entry) -> str:
        if entry.state != Entry.State.RECEIVED:
            return entry.state
        return status_of(entry).name if entry in unjudged else "judged"

    return [
        Row(entry, status(entry), by_entry.get(entry.pk) if viewer.sight(entry).scores else None)
        for entry in entries
    ]
