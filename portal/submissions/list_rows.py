"""The rows of a list of submissions."""

from dataclasses import dataclass

from judging.models import Job
from leaderboard.access import Viewer
from leaderboard.models import Entry, Score
from leaderboard.workflow.status import status_of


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
    jobs = Job.objects.filter(
        books__run__entry__in=entries, state__in=Job.UNFINISHED, is_local=False
    )
    underway = set(jobs.values_list("books__run__entry", flat=True))

    def status(entry: Entry) -> str:
        if entry.state != Entry.State.RECEIVED:
            return entry.state
        is_settled = entry.pk in by_entry and entry.pk not in underway and entry.checked_at
        return "judged" if is_settled else status_of(entry).name

    return [
        Row(entry, status(entry), by_entry.get(entry.pk) if viewer.sight(entry).scores else None)
        for entry in entries
    ]
