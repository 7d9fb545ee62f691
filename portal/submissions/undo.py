"""Undoing a rejection or a withdrawal. A team's undo must fit its quota, as an upload must."""

from django.db import transaction
from django.utils import timezone

from judging.core.errors import NotAllowed
from leaderboard.access import Viewer
from leaderboard.core.ledger.kinds import Withdrawn
from leaderboard.models import Entry, LedgerLine, Team
from leaderboard.workflow import reinstate as reinstating
from leaderboard.workflow.publish import is_team_owner, lock_entry
from portal.submissions import quotas

# Each withdrawal and each undo adds to a public ledger that is kept for good.
MOST_BY_A_TEAM = 10


@transaction.atomic
def reinstate(entry: Entry, by: Viewer, reason: str = "") -> None:
    """As a maintainer if the viewer is one, and otherwise as the team."""
    by_team = not by.maintains(entry.benchmark)
    if by_team:
        by.require_owner(entry)
    # In the same order as an upload, which may want the same slot.
    Team.objects.select_for_update(no_key=True).filter(pk=entry.team_id or 0).first()
    lock_entry(entry)
    if by_team and not reinstating.obstacle(entry):
        require_team_may_undo(entry, by)
    # Or a team could save up free withdrawals, and have them all judged once the window has passed.
    if not (entry.uses_quota or quotas.is_in_window(entry)):
        Entry.objects.filter(pk=entry.pk).update(requeued_at=timezone.now())
    reinstating.reinstate(entry, by, reason, by_team=by_team)


def require_team_may_undo(entry: Entry, by: Viewer) -> None:
    if entry.state == Entry.State.REJECTED:
        raise NotAllowed("Only a maintainer can undo a rejection.")
    if entry.published_at and not is_team_owner(by, entry):
        raise NotAllowed("Only an owner of the team can put an entry back on the board.")
    if LedgerLine.objects.filter(entry_id=entry.pk, kind=Withdrawn.kind).count() > MOST_BY_A_TEAM:
        raise NotAllowed(f"A team can undo a withdrawal {MOST_BY_A_TEAM} times. Ask a maintainer.")
    quotas.require_open(entry.benchmark)
    quotas.require_room_for(entry, needs_judging=not reinstating.has_counting_score(entry))
