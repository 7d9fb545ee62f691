"""When a team may submit: opening dates, the quota, one at a time, spending, storage, throttle."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q, Sum
from django.http import HttpRequest
from django.utils import timezone
from rest_framework.throttling import UserRateThrottle

from judging import claimsets
from judging.core.errors import Conflict, InputError, TooMany
from judging.core.formats.text import MEGABYTE, describe_size
from judging.core.humanize import counted
from judging.costs import spend
from judging.models import Benchmark, Book
from leaderboard.entries import jobs_of
from leaderboard.models import Attachment, Entry, Team
from leaderboard.workflow.status import status_of

_ASK_AGAIN_SECONDS = 30
_ASK_AGAIN_AT_CAP_SECONDS = 3600


def moment(when: datetime) -> str:
    return f"{when.day} {when:%B %Y, %H:%M} UTC"


def why_closed(benchmark: Benchmark) -> str:
    """Why the benchmark does not accept submissions now, or "" if it does."""
    now = timezone.now()
    if not benchmark.takes_uploads:
        return f"{benchmark.name} is graded elsewhere and does not accept submissions."
    if benchmark.is_archived:
        return f"{benchmark.name} is archived and no longer accepts submissions."
    if claimsets.current(benchmark) is None:
        awaited = "its claims are released" if benchmark.has_books else "it has its first results"
        return f"{benchmark.name} accepts submissions once {awaited}."
    if benchmark.opens_at and now < benchmark.opens_at:
        return f"Submissions open on {moment(benchmark.opens_at)}."
    if benchmark.closes_at and now >= benchmark.closes_at:
        return f"Submissions closed on {moment(benchmark.closes_at)}."
    return ""


def require_uploads(benchmark: Benchmark) -> None:
    """Refuse at once if the files cannot even be read for this benchmark."""
    if not benchmark.has_books and not (benchmark.accepts_results and claimsets.current(benchmark)):
        require_open(benchmark)


def require_open(benchmark: Benchmark) -> None:
    if cause := why_closed(benchmark):
        raise Conflict(cause)


@dataclass(frozen=True)
class Quota:
    team: Team
    limit: int  # 0 means no limit
    days: int
    used: int
    # When the team can submit again if the quota is full; otherwise when a used slot is freed.
    next_slot_at: datetime | None
    active: Entry | None
    is_over_cap: bool = False

    @property
    def left(self) -> int:
        return max(0, self.limit - self.used)

    @property
    def is_full(self) -> bool:
        return 0 < self.limit <= self.used

    @property
    def obstacle(self) -> str:
        """Why the team cannot submit now, or "" if it can."""
        if self.is_full and self.next_slot_at:
            return (
                f"{self.team.name} has used its quota of "
                f"{counted(self.limit, 'submission')} in {counted(self.days, 'day')}. "
                f"The next slot opens on {moment(self.next_slot_at)}."
            )
        if self.is_over_cap:
            return (
                f"Judging the submissions of {self.team.name} has reached this month's spending "
                "cap for one team. Submit again next month, or ask the maintainers to raise it."
            )
        if self.active:
            return (
                f"Submission {self.active.reference} is still active, and a team can have only one "
                "at a time. Wait until it is judged, or withdraw it."
            )
        return ""


def quota_of(team: Team, benchmark: Benchmark) -> Quota:
    window = timedelta(days=benchmark.quota_days)
    since = timezone.now() - window
    bearing = Q(created_at__gt=since) | Q(requeued_at__gt=since) | Q(state=Entry.State.RECEIVED)
    entries = sorted(benchmark.entries.filter(bearing, team=team), key=lambda e: e.quota_from)
    charged = [entry for entry in entries if entry.quota_from > since and not is_free(entry)]
    surplus = max(0, len(charged) - benchmark.quota_submissions)
    books = benchmark.books.filter(run__entry__team=team)
    return Quota(
        team=team,
        limit=benchmark.quota_submissions,
        days=benchmark.quota_days,
        used=len(charged),
        next_slot_at=charged[surplus].quota_from + window if charged[surplus:] else None,
        active=next(filter(_is_active, entries), None),
        is_over_cap=spend.of_uploads(books, benchmark).is_used_up,
    )


def require_slot(team: Team, benchmark: Benchmark) -> None:
    """Call with the team locked, in the transaction that makes the submission."""
    _refuse_obstacle(quota_of(team, benchmark))


def require_room_for(entry: Entry, *, needs_judging: bool) -> None:
    """Like `require_slot`, for a withdrawn submission. It does not take a second slot."""
    if entry.team is None or entry.published_at:
        return
    quota = quota_of(entry.team, entry.benchmark)
    _refuse_obstacle(
        replace(
            quota,
            limit=0 if entry.uses_quota else quota.limit,
            active=quota.active if needs_judging and entry.judged_board_id is None else None,
            is_over_cap=quota.is_over_cap and needs_judging,
        )
    )


def is_in_window(entry: Entry) -> bool:
    return entry.quota_from > timezone.now() - timedelta(days=entry.benchmark.quota_days)


def _refuse_obstacle(quota: Quota) -> None:
    if quota.obstacle:
        seconds = _ASK_AGAIN_SECONDS
        if quota.is_full and quota.next_slot_at:
            seconds = math.ceil((quota.next_slot_at - timezone.now()).total_seconds())
        elif quota.is_over_cap:
            seconds = _ASK_AGAIN_AT_CAP_SECONDS
        raise TooMany(quota.obstacle, retry_after=max(1, seconds))


def require_storage(team: Team, size: int) -> None:
    """`size` is what the upload would add, unpacked. Lock the team before storing it."""
    files = (
        Book.objects.stored().filter(run__entry__team=team),
        Attachment.objects.stored().filter(entry__team=team),
    )
    used = sum(each.aggregate(total=Sum("size", default=0))["total"] for each in files)
    if used + size > (limit := settings.CLAIMBOARD_TEAM_STORAGE_MB * MEGABYTE):
        raise InputError(
            f"This upload takes {describe_size(size)}, and {team.name} already stores "
            f"{describe_size(used)}. The limit for one team is {describe_size(limit)}. Leave out "
            "or compress the trajectories, delete a withdrawn or rejected submission, or ask a "
            "maintainer to take down old files."
        )


def is_free(entry: Entry) -> bool:
    """A submission that does not use quota yet still reserves a slot, unless it is paused."""
    if entry.uses_quota:
        return False
    # Resuming a job clears its pause reason.
    return entry.state not in Entry.LIVE or jobs_of(entry).exclude(pause_reason="").exists()


def _is_active(entry: Entry) -> bool:
    """Only the first judging matters, so judging again never blocks a team."""
    is_waiting = entry.state == Entry.State.RECEIVED and entry.judged_board_id is None
    return is_waiting and not ((status := status_of(entry)).score or status.lacks_a_book)


class _AttemptThrottle(UserRateThrottle):
    scope = "uploads"

    def get_rate(self) -> str:
        return f"{settings.CLAIMBOARD_UPLOADS_PER_HOUR}/hour"


def count_attempt(request: HttpRequest) -> None:
    """Reading an upload takes work even when it is refused, so attempts have their own limit."""
    throttle = _AttemptThrottle()
    if not throttle.allow_request(request, None):  # type: ignore[arg-type]
        seconds = math.ceil(throttle.wait() or _ASK_AGAIN_SECONDS)
        minutes = math.ceil(seconds / 60)
        raise TooMany(
            f"Too many upload attempts. Try again in {counted(minutes, 'minute')}. "
            "Attempts do not use your team's quota.",
            retry_after=seconds,
        )
