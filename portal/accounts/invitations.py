"""Links that give one person a role on a benchmark. A team's links are in `teams`."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from judging import audit, benchmarks
from judging.core.errors import Conflict, NotAllowed
from judging.models import Benchmark
from leaderboard.access import Viewer, roles_on
from leaderboard.models import Role
from portal.accounts.models import Invitation, User
from portal.accounts.teams import INVITATION_DAYS, open_invitations
from portal.accounts.tokens import lock_person, new_secret, origin_of, require_new_form


@transaction.atomic
def invite(benchmark: Benchmark, by: User, level: Role.Level, form_key: str = "") -> str:
    """The secret of a link that works once, for as long as its maker is a maintainer."""
    benchmarks.lock(benchmark)
    role = roles_on(benchmark).filter(user=by, level=Role.Level.MAINTAINER).first()
    if role is None:
        raise NotAllowed("Only a maintainer of this benchmark may do this.")
    made = Invitation.objects.filter(benchmark=benchmark)
    made.exclude(pk__in=open_invitations()).delete()
    require_new_form(made, form_key)
    if made.count() >= (limit := settings.CLAIMBOARD_INVITATIONS_PER_TEAM):
        raise Conflict(f"A benchmark can have at most {limit} open invitations. Revoke one first.")
    secret, digest = new_secret()
    invitation = made.create(
        digest=digest,
        benchmark=benchmark,
        level=level,
        made_by_role=role,
        origin=origin_of(form_key),
        expires_at=timezone.now() + timedelta(days=INVITATION_DAYS),
    )
    name = level.label.lower()
    audit.record("invitation.made", invitation, benchmark=benchmark, actor=by, role=name)
    return secret


@transaction.atomic
def revoke(benchmark: Benchmark, by: Viewer, invitation_id: int) -> None:
    by.require_maintainer(benchmark)
    for invitation in Invitation.objects.filter(benchmark=benchmark, pk=invitation_id):
        audit.record("invitation.revoked", invitation, benchmark=benchmark, actor=by.user)
        invitation.delete()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Someone who already has this role, or a higher one, leaves the link unused."""
    benchmark, level = invitation.benchmark, invitation.level
    assert benchmark
    assert level
    lock_person(user)
    benchmarks.lock(benchmark)
    if roles_on(benchmark).filter(user=user, level__gte=level).exists():
        return
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise Conflict("This invitation has just been used. Ask for another.")
    role, _ = benchmark.roles.update_or_create(user=user, defaults={"level": level})
    record_role("role.granted", role, None)


def record_role(action: str, role: Role, actor: audit.Actor) -> None:
    # A member's email, logged just before an upload, would tell reviewers who made the upload.
    is_staff = role.level >= Role.Level.REVIEWER
    person = role.user.email if is_staff else f"account {role.user_id}"
    level = role.get_level_display().lower()
    audit.record(action, role, benchmark=role.benchmark, actor=actor, person=person, role=level)
