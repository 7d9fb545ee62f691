"""Accounts that an operator makes: by `create_user`, or through the set-up link."""

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.urls import reverse

from judging import audit
from judging.core.errors import InputError
from leaderboard.models import Role, Team
from portal.accounts import lockout, teams
from portal.accounts.models import User

MAX_EMAIL_LENGTH = 254


@transaction.atomic
def admit(email: str, *, team: str = "", maintainer: bool = False) -> User:
    """Make the account, or add to one that exists. The email counts as verified.

    If it was not verified before, whoever signed up under it is locked out.
    """
    email = _clean_email(email)
    user = User.objects.filter(email=email).first() or User.objects.create_user(email)
    if not user.is_active:
        raise InputError(f"The account of {email} was deactivated in the admin.")
    if not lockout.is_verified(user):
        lockout.lock_others_out(user)
    EmailAddress.objects.filter(email=email, verified=False).exclude(user=user).delete()
    EmailAddress.objects.update_or_create(
        user=user, email=email, defaults={"verified": True, "primary": True}
    )
    if team:
        _join_or_create(teams.clean_name(team), user)
    if maintainer:
        _make_site_maintainer(user)
    return user


def password_key(user: User) -> str:
    return str(default_token_generator.make_token(user))


def password_path(user: User, key: str = "") -> str:
    """Where the user can choose a password, once. It needs no mail."""
    arguments = [user_pk_to_url_str(user), key or password_key(user)]
    return reverse("account_reset_password_from_key", args=arguments)


def _clean_email(email: str) -> str:
    try:
        validate_email(email.strip())
    except ValidationError:
        raise InputError(f"{email!r} is not an email address.") from None
    if len(email.strip()) > MAX_EMAIL_LENGTH:
        raise InputError(f"An email address can have at most {MAX_EMAIL_LENGTH} characters.")
    return email.strip().lower()


def _join_or_create(name: str, user: User) -> None:
    if team := Team.objects.filter(name__iexact=name).first():
        teams.join(team, user)
    else:
        teams.create_team(name, user)


def _make_site_maintainer(user: User) -> None:
    level = {"level": Role.Level.MAINTAINER}
    Role.objects.update_or_create(user=user, benchmark=None, defaults=level)
    user.is_staff = user.is_superuser = True
    user.save(update_fields=["is_staff", "is_superuser"])
    audit.record("site_maintainer.added", user, benchmark=None)
