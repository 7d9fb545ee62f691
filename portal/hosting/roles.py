"""Granting and revoking roles on one benchmark."""

from collections.abc import Sequence

from django.db import transaction

from judging import benchmarks
from judging.core.errors import Conflict, InputError, Problem
from judging.models import Benchmark
from leaderboard.access import Viewer, roles_on
from leaderboard.models import Role
from portal.accounts.invitations import record_role
from portal.accounts.models import User


@transaction.atomic
def grant(benchmark: Benchmark, by: Viewer, emails: Sequence[str], level: Role.Level) -> None:
    """Give each account this role, replacing its old one. An unknown email changes nothing."""
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    wanted = list(dict.fromkeys(email.lower() for email in emails))
    users = {user.email: user for user in User.objects.filter(email__in=wanted, is_active=True)}
    if unknown := [email for email in wanted if email not in users]:
        raise InputError(
            Problem(f"No account has the email {email}. Ask them to sign up.", place="emails")
            for email in unknown
        )
    for user in users.values():
        if not benchmark.roles.filter(user=user, level=level).exists():
            role, _ = benchmark.roles.update_or_create(user=user, defaults={"level": level})
            role.invitations.all().delete()  # or making them a maintainer again would revive these
            record_role("role.granted", role, by.user)
    _require_a_maintainer(benchmark)


@transaction.atomic
def revoke(benchmark: Benchmark, by: Viewer, user_id: int) -> None:
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    for role in benchmark.roles.filter(user_id=user_id):
        record_role("role.revoked", role, by.user)
        role.delete()
    _require_a_maintainer(benchmark)


def _require_a_maintainer(benchmark: Benchmark) -> None:
    if not roles_on(benchmark).filter(level=Role.Level.MAINTAINER, user__is_active=True).exists():
        raise Conflict("A benchmark needs a maintainer. Appoint another one first.")
