"""Who may rule on a cell, how the ruling is marked, and the appeal that it answers."""

from django.db import transaction

from judging import benchmarks, rulings
from judging.core.errors import Conflict, NotAllowed
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Ruling, Verdict
from leaderboard.access import Viewer, roles_on
from leaderboard.models import Entry, Role
from portal.review import appeals
from portal.review.models import Appeal


def own_teams(viewer: Viewer, benchmark: Benchmark) -> set[int]:
    """The viewer's teams, and teams that they uploaded for, even if they have left since."""
    if viewer.user is None:
        return set()
    uploaded = benchmark.entries.filter(uploader=viewer.user.pk, team__isnull=False)
    return {*viewer.team_ids, *uploaded.values_list("team", flat=True)}


def barred_teams(viewer: Viewer, benchmark: Benchmark) -> set[int]:
    """The viewer's teams for which someone from outside the team can rule instead."""
    staff = roles_on(benchmark).filter(level__gte=Role.Level.REVIEWER, user__is_active=True)
    uploaders = benchmark.entries.filter(uploader__isnull=False).values("uploader")
    return {
        team
        for team in own_teams(viewer, benchmark)
        if staff.exclude(user__memberships__team=team)
        .exclude(user__in=uploaders.filter(team=team))
        .exists()
    }


def refusal(entry: Entry, viewer: Viewer) -> NotAllowed | Conflict | None:
    """Why this member of staff cannot rule on the entry's cells, if they cannot."""
    if entry.team_id in barred_teams(viewer, entry.benchmark):
        return NotAllowed("These are your own team's books, so another reviewer must rule.")
    if entry.state not in Entry.LIVE:
        return Conflict(f"This submission is {entry.state}, so you cannot rule on its cells.")
    return None


@transaction.atomic
def rule(
    verdict: Verdict,
    by: Viewer,
    value: Outcome,
    reason: str,
    *,
    rulings_seen: int,
    appeal_seen: bool = False,
    appeal_version: int | None = None,
) -> Ruling:
    """Rule on a cell, unless a ruling or an appeal has arrived that the reviewer has not seen."""
    benchmark = verdict.claim.benchmark
    by.require_reviewer(benchmark)
    benchmarks.lock(benchmark)
    entry = Entry.objects.get(runs__book=verdict.book_id)
    if refused := refusal(entry, by):
        raise refused
    filed = Appeal.objects.filter(verdict=verdict)
    appeal = appeals.to_answer(filed, "cell", appeal_seen, appeal_version)
    ruling = rulings.append_ruling(
        verdict,
        value,
        reason,
        reviewer=by.user,
        rulings_seen=rulings_seen,
        after_unsealing=entry.unsealed_at is not None,
        on_own_books=entry.team_id in own_teams(by, benchmark),
    )
    if appeal:
        appeal.ruling = ruling
        appeal.save(update_fields=["ruling"])
        appeals.log("appeal.answered", appeal, by, reason=ruling.reason, value=value)
    elif answered := filed.exclude(ruling=None).first():
        appeals.log("appeal.answered_again", answered, by, value=value)
    return ruling
