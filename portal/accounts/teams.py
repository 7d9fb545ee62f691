"""Making teams, and joining and leaving them."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from judging.core.errors import Conflict, InputError, NotAllowed
from judging.core.formats.text import storable
from leaderboard.models import Membership, Team
from portal.accounts.models import Invitation, User
from portal.accounts.tokens import digest_of, new_secret

INVITATION_DAYS = 7
INVITATION_SESSION_KEY = "invitation"
MAX_NAME_LENGTH = 100


def teams_of(user: User) -> QuerySet[Team]:
    return Team.objects.filter(memberships__user=user)


def clean_name(name: str) -> str:
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"A team's name must have 1 to {MAX_NAME_LENGTH} characters.")
    return name


def create_team(name: str, owner: User) -> Team:
    name = clean_name(name)
    try:
        with transaction.atomic():
            team = Team.objects.create(name=name, founder=owner)
            Membership.objects.create(team=team, user=owner, is_owner=True)
    except IntegrityError:
        raise InputError(
            f"A team named “{name}” already exists. Choose another name, or ask it to invite you."
        ) from None
    return team


def is_owner(team: Team, user: User) -> bool:
    return team.memberships.filter(user=user, is_owner=True).exists()


def _require_owner(team: Team, user: User) -> None:
    if not is_owner(team, user):
        raise NotAllowed("Only an owner of the team may do this.")


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def invite(team: Team, by: User) -> str:
    """The secret of a link that lets one person join."""
    _require_owner(team, by)
    secret, digest = new_secret()
    expires_at = timezone.now() + timedelta(days=INVITATION_DAYS)
    Invitation.objects.create(team=team, digest=digest, expires_at=expires_at)
    return secret


def revoke_invitation(invitation: Invitation, by: User) -> None:
    _require_owner(invitation.team, by)
    invitation.delete()


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest_of(secret)).select_related("team").first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    if invitation.team.memberships.filter(user=user).exists():
        return
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise Conflict("This invitation has just been used. Ask the team for another.")
    Membership.objects.create(team=invitation.team, user=user)


@transaction.atomic
def set_owner(membership: Membership, by: User, *, owner: bool) -> None:
    _lock(membership.team)
    _require_owner(membership.team, by)
    if not owner:
        _require_another_owner(membership)
    membership.is_owner = owner
    membership.save(update_fields=["is_owner"])


@transaction.atomic
def remove(membership: Membership, by: User) -> None:
    """An owner removes anyone; anyone may leave."""
    _lock(membership.team)
    if membership.user_id != by.pk:
        _require_owner(membership.team, by)
    _require_another_owner(membership)
    membership.delete()


def _lock(team: Team) -> None:
    Team.objects.select_for_update(no_key=True).get(pk=team.pk)


def _require_another_owner(membership: Membership) -> None:
    if not membership.team.memberships.filter(is_owner=True).exclude(pk=membership.pk).exists():
        raise Conflict("A team needs an owner. Make someone else an owner first.")
