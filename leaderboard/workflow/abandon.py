"""Giving up a registration. It is kept, because the team's later entries count it."""

from django.db import transaction
from django.utils import timezone

from judging import benchmarks
from judging.core.errors import Conflict
from leaderboard.ledger import record
from leaderboard.models import Registration, Team


@transaction.atomic
def abandon(registration: Registration) -> None:
    """Doing it twice changes nothing. An upload takes the same lock, so only one of them wins."""
    assert registration.team_id  # only an imported one has no team, and that is filled
    Team.objects.select_for_update(no_key=True).filter(pk=registration.team_id).first()
    benchmarks.lock(registration.benchmark)
    registration.refresh_from_db()
    if registration.status == "filled":
        raise Conflict("An upload has filled this registration. You can withdraw that submission.")
    if registration.status == "open":
        registration.abandoned_at = timezone.now()
        registration.save(update_fields=["abandoned_at"])
        record.registration(registration)


def abandon_all(team: Team) -> None:
    """For a team that is being deleted. The texts that no upload followed are erased."""
    unfilled = Registration.objects.filter(team=team, entry=None)
    for registration in unfilled.open():
        abandon(registration)
    unfilled.erase_texts()
