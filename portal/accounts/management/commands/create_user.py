from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from portal.accounts import people, tokens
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
        was_known = User.objects.filter(email__iexact=email.strip()).exists()
        user = people.admit(email, team=team, maintainer=maintainer)
        if was_known:
            self.stdout.write(f"{user.email} already had an account; its password still works.")
        link = settings.CLAIMBOARD_URL + people.password_path(user)
        self.stdout.write(f"{user.email} can choose a password, within three days, at\n  {link}")
        self.stdout.write("API token, shown only now:")
        self.stdout.write(tokens.issue_token(user, "create_user"))
