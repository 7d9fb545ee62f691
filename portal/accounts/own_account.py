"""What a person does to their own account: changing its email, and closing it."""

import uuid

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.db import IntegrityError, transaction

from judging import audit
from judging.core.errors import Conflict, InputError
from judging.core.humanize import listed
from leaderboard.access import roles_on
from leaderboard.models import Role, Team
from portal.accounts import teams
from portal.accounts.models import CLOSED_DOMAIN, UnsentMail, User
from portal.accounts.tokens import lock_person


def change_email(user: User, email: str) -> None:
    """For a site that sends no mail. The new address is not verified."""
    email = email.lower()
    if email == user.email:
        return
    taken = InputError("Another account has this email address.", place="email")
    if EmailAddress.objects.filter(email=email).exclude(user=user).exists():
        raise taken
    try:
        with transaction.atomic():
            User.objects.filter(pk=user.pk).update(email=email)
            EmailAddress.objects.filter(user=user).delete()
            EmailAddress.objects.create(user=user, email=email, primary=True)
            audit.record("account.email_changed", user, benchmark=None, actor=user)
    except IntegrityError:
        raise taken from None
    user.email = email


def obstacles(user: User) -> list[str]:
    """What the person must hand over before they can close their account."""
    maintainers = Role.objects.filter(level=Role.Level.MAINTAINER, user__is_active=True)
    others = maintainers.exclude(user=user)
    alone_on = [
        role.benchmark.name if role.benchmark else "this site"
        for role in maintainers.filter(user=user).select_related("benchmark")
        if not (
            others & roles_on(role.benchmark) if role.benchmark else others.filter(benchmark=None)
        ).exists()
    ]
    only_owner_of = [
        team.name
        for team in teams.teams_of(user)
        if (rest := teams.others_in(team, user)) and not any(each.is_owner for each in rest)
    ]
    return [
        f"You are the only {what} of {listed(names)}. Appoint another one first."
        for what, names in (("maintainer", alone_on), ("owner", only_owner_of))
        if names
    ]


@transaction.atomic
def close(user: User) -> None:
    """Erase the address and every way to sign in. The row stays, as rulings and logs name it."""
    # As an upload does, lock the person and their teams before any benchmark.
    lock_person(user)
    own = Team.objects.filter(pk__in=teams.teams_of(user)).order_by("pk")
    for team in list(own.select_for_update(no_key=True)):
        if not teams.others_in(team, user).exists():
            teams.delete_team(team, user)
    # Two last maintainers, or owners, must not both leave at once.
    list(Role.objects.select_for_update().filter(level=Role.Level.MAINTAINER).order_by("pk"))
    if causes := obstacles(user):
        raise Conflict("\n".join(causes))
    # Before the memberships go, so that the teammates can be told.
    audit.record("account.closed", user, benchmark=None, actor=user)
    for membership in user.memberships.all():
        teams.remove(membership, user)
    addresses = EmailAddress.objects.filter(user=user)
    UnsentMail.objects.filter(address__in=[user.email, *(a.email for a in addresses)]).delete()
    socials = SocialAccount.objects.filter(user=user)
    for rows in (addresses, socials, user.roles.all(), user.tokens.all(), user.notices.all()):
        rows.delete()
    user.email = uuid.uuid4().hex + CLOSED_DOMAIN  # random, so that nobody can take it first
    user.is_active = user.is_staff = user.is_superuser = False
    user.set_unusable_password()
    user.save()
