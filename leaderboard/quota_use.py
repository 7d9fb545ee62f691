"""When a submission starts to use its team's quota: once the team can learn from its judging.

That is when the team reads a verdict, or a judge finishes. The preview is free, unless it is the
judge whose verdicts count. Until then a team can withdraw the submission at no cost.
"""

from django.db.models import Q, QuerySet
from django.utils import timezone

from judging.models import Job, Judge, Verdict
from leaderboard.access import Viewer
from leaderboard.boards import counting_boards
from leaderboard.entries import jobs_of
from leaderboard.models import Entry


def readable_by(viewer: Viewer, entry: Entry, verdicts: QuerySet[Verdict]) -> QuerySet[Verdict]:
    """Those of the entry's `verdicts` that may be shown. Call it only in order to show them."""
    if entry.uses_quota or not viewer.owns(entry) or viewer.reviews(entry.benchmark):
        return verdicts
    charged = _by_a_charged_judge(entry)
    has_answer = Q(votes__isnull=False) | ~Q(ruled_value="")
    if verdicts.filter(charged, has_answer).exists() and _charge(entry):
        return verdicts
    # Also hides a vote that arrives just now, and those of a submission that was withdrawn free.
    return verdicts.exclude(charged)


def charge_if_finished(entry: Entry) -> None:
    """A judge has also finished when it left some cells unanswered."""
    if not entry.uses_quota:
        finished = jobs_of(entry).filter(_by_a_charged_judge(entry), state=Job.State.DONE)
        if finished.exists():
            _charge(entry)


def _by_a_charged_judge(entry: Entry) -> Q:
    counting = [board.judge_id for board in counting_boards(entry.benchmark)]
    return ~Q(judge__kind=Judge.Kind.OFFLINE) | Q(judge__in=counting)


def _charge(entry: Entry) -> bool:
    """False if the submission has already been withdrawn or rejected."""
    now = timezone.now()
    if Entry.objects.filter(pk=entry.pk, state__in=Entry.LIVE).update(charged_at=now):
        entry.charged_at = now
    return entry.charged_at is not None
