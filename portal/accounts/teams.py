"""Making, renaming and deleting teams, and joining and leaving them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from judging import audit, benchmarks
from judging.core.errors import Conflict, InputError, NotAllowed
from judging.core.formats.text import storable
from judging.core.redacting import holds_canary
from judging.models import Benchmark
from leaderboard.access import OPERATOR, Viewer
from leaderboard.ledger import record
from leaderboard.models import Entry, Membership, Role, Team
from leaderboard.models.experiments import Baseline, Experiment
from leaderboard.workflow import publish
from leaderboard.workflow.abandon import abandon_all
from portal.accounts.models import Invitation, User
from portal.accounts.tokens import digest_of, lock_person, new_secret, origin_of, require_new_form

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
    """The name of a team that this person deleted brings that team back."""
    name = clean_name(name)
    with _as_unique(name):
        team = Team.objects.filter(name__iexact=name, deleted_by=owner).first()
        _require_room(owner, team)
        team = team or Team(name=name, founder=owner)
        team.deleted_by = None
        team.save()
        Membership.objects.create(team=team, user=owner, is_owner=True)
    return team


@contextmanager
def _as_unique(name: str) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise InputError(
            f"A team named “{name}” already exists. Choose another name, or ask it to invite you."
        ) from None


def rename(team: Team, name: str, by: User) -> None:
    name = clean_name(name)
    with _as_unique(name):
        entered = _lock_with_benchmarks(team)
        require_owner(team, by)
        team.refresh_from_db()
        if name == team.name:
            return
        if any(holds_canary(name, benchmark.canary) for benchmark in entered):
            raise InputError("That name contains a benchmark's canary. Choose another name.")
        team.name, team.former_names = name, [*team.former_names, team.name]
        team.save(update_fields=["name", "former_names"])
        for benchmark in entered:
            if team.entries.filter(benchmark=benchmark, state=Entry.State.PUBLISHED).exists():
                benchmarks.touch(benchmark)
        audit.record("team.renamed", team, benchmark=None, actor=by)


def _require_room(user: User, joining: Team | None = None) -> None:
    """Each team has its own quota. So a team counts for its founder even after they leave it."""
    lock_person(user)
    counted = Team.objects.filter(Q(founder=user) | Q(pk__in=teams_of(user)))
    limit = settings.CLAIMBOARD_TEAMS_PER_PERSON
    if len(counted) >= limit and joining not in list(counted):
        raise Conflict(
            f"A person can have at most {limit} teams, including those that they founded and "
            "then left or deleted. Delete a team that has no submission, or leave one that "
            "someone else founded."
        )


@transaction.atomic
def join(team: Team, user: User) -> None:
    if team.deleted_by_id:
        raise Conflict(f"The team {team.name} was deleted. Choose another name.")
    _require_room(user, team)
    Membership.objects.get_or_create(team=team, user=user)


@transaction.atomic
def delete_team(team: Team, by: User) -> None:
    """Published entries stay, under the team's name. Its other submissions are withdrawn."""
    _lock_with_benchmarks(team)
    if others_in(team, by).exists():
        require_owner(team, by)
        if team.entries.exists():
            raise Conflict(
                "A team that has made a submission can be deleted only by its last member. "
                "Remove the others first."
            )
    elif not team.memberships.filter(user=by).exists():
        raise NotAllowed("Only a member of the team may do this.")
    audit.record("team.deleted", team, benchmark=None, actor=by)
    # The name stays taken. Otherwise a team could begin again with no abandoned registrations.
    if not (team.entries.exists() or team.registrations.exists()):
        team.delete()
        return
    abandon_all(team)
    for entry in team.entries.filter(state=Entry.State.RECEIVED):
        publish.withdraw(entry, Viewer(by), "The team was deleted.")
    record.erase_texts(team.entries.filter(published_at=None).values_list("pk", flat=True))
    for private in (Experiment.objects, Baseline.objects):
        private.filter(team=team).delete()
    team.invitations.all().delete()
    team.memberships.all().delete()
    Team.objects.filter(pk=team.pk).update(deleted_by=by)


def others_in(team: Team, user: User) -> QuerySet[Membership]:
    return team.memberships.filter(user__is_active=True).exclude(user=user)


def is_owner(team: Team, user: User) -> bool:
    return team.memberships.filter(user=user, is_owner=True).exists()


def require_owner(team: Team, user: User) -> None:
    if not is_owner(team, user):
        raise NotAllowed("Only an owner of the team may do this.")


def open_invitations() -> QuerySet[Invitation]:
    unexpired = Invitation.objects.filter(expires_at__gt=timezone.now())
    to_a_team = Q(benchmark=None) & (Q(made_by=None) | Q(made_by__user__is_active=True))
    to_a_role = Q(
        made_by_role__level=Role.Level.MAINTAINER,
        made_by_role__user__is_active=True,
        benchmark__in=OPERATOR.benchmarks(),
    )
    return unexpired.filter(to_a_team | to_a_role)


def invitations_by(user: User) -> QuerySet[Invitation]:
    """A link whose maker is unknown counts as made by each of its team's owners."""
    owned = user.memberships.filter(is_owner=True).values("team")
    own = Q(made_by__user=user) | Q(made_by_role__user=user)
    return Invitation.objects.filter(own | Q(made_by=None, team__in=owned))


@transaction.atomic
def invite(team: Team, by: User, form_key: str = "") -> str:
    """The secret of a link that lets one person join, for as long as its maker is an owner."""
    _lock(team)
    require_owner(team, by)
    team.invitations.filter(expires_at__lte=timezone.now()).delete()
    require_new_form(team.invitations.all(), form_key)
    limit = settings.CLAIMBOARD_INVITATIONS_PER_TEAM
    if open_invitations().filter(team=team).count() >= limit:
        raise Conflict(f"A team can have at most {limit} open invitations. Revoke one first.")
    secret, digest = new_secret()
    team.invitations.create(
        digest=digest,
        made_by=team.memberships.get(user=by),
        origin=origin_of(form_key),
        expires_at=timezone.now() + timedelta(days=INVITATION_DAYS),
    )
    return secret


def revoke_invitation(invitation: Invitation, by: User) -> None:
    assert invitation.team
    require_owner(invitation.team, by)
    invitation.delete()


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest_of(secret)).select_related("team").first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    assert invitation.team
    if invitation.team.memberships.filter(user=user).exists():
        return
    lock_person(user)
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise Conflict("This invitation has just been used. Ask the team for another.")
    join(invitation.team, user)


@transaction.atomic
def set_owner(membership: Membership, by: User, *, owner: bool) -> None:
    _lock(membership.team)
    require_owner(membership.team, by)
    if not owner:
        _step_down(membership)
    membership.is_owner = owner
    membership.save(update_fields=["is_owner"])


@transaction.atomic
def remove(membership: Membership, by: User) -> None:
    """An owner removes anyone; anyone may leave."""
    _lock(membership.team)
    if membership.user_id != by.pk:
        require_owner(membership.team, by)
    _step_down(membership)
    membership.delete()


def _lock(team: Team) -> None:
    if not Team.objects.select_for_update(no_key=True).filter(pk=team.pk):
        raise Conflict("This team has just been deleted.")


def _lock_with_benchmarks(team: Team) -> list[Benchmark]:
    """Lock the team, then the benchmarks that it has submitted to, in the order of an upload."""
    _lock(team)
    used = Q(pk__in=team.entries.values("benchmark"))
    used |= Q(pk__in=team.registrations.values("benchmark"))
    entered = list(Benchmark.objects.filter(used).order_by("pk"))
    for benchmark in entered:
        benchmarks.lock(benchmark)
    return entered


def _step_down(membership: Membership) -> None:
    owners = membership.team.memberships.filter(is_owner=True, user__is_active=True)
    if list(owners) == [membership]:
        raise Conflict("A team needs an owner. Make someone else an owner first.")
    invitations_by(membership.user).filter(team=membership.team).delete()
