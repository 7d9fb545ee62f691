from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from leaderboard.models import Team
from portal.accounts import lockout, people, teams, tokens
from portal.accounts.models import User


class Command(BaseCommand):
    help = (
        "Add an account and print an API token as the last line. Repeat it to give an account "
        "a team, a role, another token or a link for a new password."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--team", default="", metavar="NAME", help="a team to join or create")
        parser.add_argument("--maintainer", action="store_true", help="maintain every benchmark")

    def handle(self, *, email: str, team: str, maintainer: bool, **_: Any) -> None:
        known = User.objects.filter(email__iexact=email.strip()).first()
        was_verified = known is not None and lockout.is_verified(known)
        user = people.admit(email, team=team, maintainer=maintainer)
        own = teams.teams_of(user)
        if was_verified:
            self.stdout.write(
                f"{user.email} already had an account; its password still works. Choosing a new "
                "one revokes its invitation links and its earlier tokens."
            )
        elif known:
            self.stdout.write(
                f"{user.email} already had an account, but the address was not verified, so anyone "
                "could have made it.\nDropped: its password, sessions, API tokens, invitation "
                "links, GitHub sign-in and other email addresses.\nKept: its roles, teams and "
                "submissions. It no longer counts as the founder of a team."
            )
        if was_verified or not known:
            own = own.filter(name__iexact=" ".join(team.split()))
        for each in own.exclude(founder=user):
            self.stdout.write(_describe(each, user))
        key = people.password_key(user)
        link = settings.CLAIMBOARD_URL + people.password_path(user, key)
        self.stdout.write(f"{user.email} can choose a password, within three days, at\n  {link}")
        self.stdout.write("API token, shown only now:")
        self.stdout.write(tokens.issue_token(user, "create_user", key=key))


def _describe(team: Team, user: User) -> str:
    """Names are quoted, so that an escape code in one cannot forge a line of output."""
    founder = repr(str(team.founder)) if team.founder else "an unknown person"
    others = team.memberships.exclude(user=user).order_by("pk")
    members = ", ".join(repr(email) for email in others.values_list("user__email", flat=True))
    return (
        f"{user.email} is in the team {team.name!r}, which {founder} founded. "
        f"Its other members, who see its submissions: {members or 'none'}. "
        "Its submissions get the maintainers' mark only if its founder is a maintainer."
    )
