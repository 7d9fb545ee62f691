"""The one-time link that makes a site's first maintainer."""

from django.db import transaction
from django.db.models import QuerySet

from judging.core.errors import Conflict, InputError
from leaderboard.models import Role
from portal.accounts import lockout, teams
from portal.accounts.models import SetupLink, User
from portal.accounts.people import admit
from portal.accounts.tokens import digest_of, new_secret


def _has_maintainer() -> bool:
    roles = Role.objects.filter(benchmark=None, level=Role.Level.MAINTAINER)
    return roles.filter(user__is_active=True).exists()


@transaction.atomic
def new_setup_secret() -> str:
    """A new secret that replaces any earlier one, or "" once the site has a maintainer."""
    SetupLink.objects.all().delete()
    if _has_maintainer():
        return ""
    secret, digest = new_secret()
    SetupLink.objects.create(digest=digest)
    return secret


def open_links(secret: str) -> QuerySet[SetupLink]:
    links = SetupLink.objects.filter(digest=digest_of(secret))
    return links.none() if _has_maintainer() else links


@transaction.atomic
def set_up(secret: str, *, email: str, password: str, team: str) -> User:
    if not open_links(secret).delete()[0]:
        raise Conflict("This link has just been used.")
    user = admit(email, team=team, maintainer=True)
    if teams.teams_of(user).filter(name__iexact=teams.clean_name(team)).exclude(founder=user):
        raise InputError("A team already has this name. Choose another.", place="team")
    lockout.lock_others_out(user, password=password)
    return user
