"""Secrets that are shown once: API tokens, invitations and the set-up link."""

import secrets

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judging.core.digests import digest_bytes
from judging.core.errors import Conflict
from portal.accounts.models import Invitation, Token, User


def digest_of(secret: str) -> str:
    return digest_bytes(secret.encode(errors="replace"))


def new_secret(prefix: str = "") -> tuple[str, str]:
    """A secret, and the digest to store in its place."""
    secret = prefix + secrets.token_urlsafe(32)
    return secret, digest_of(secret)


class AlreadyMade(Conflict):
    """The same form was sent again, as when its page is reloaded."""


def origin_of(key: str) -> str:
    return digest_of(key) if key else ""


def require_new_form(made: QuerySet[Token] | QuerySet[Invitation], form_key: str) -> None:
    if form_key and made.filter(origin=origin_of(form_key)).exists():
        raise AlreadyMade(
            f"This {made.model._meta.verbose_name} was already made, and cannot be shown again. "
            "If you did not copy it, revoke it and make another."
        )


def lock_person(user: User) -> None:
    """Hold this while counting against a person's limit. Take it before a team's lock."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)


def issue_token(user: User, name: str, *, key: str = "") -> str:
    """No limit applies, so that an operator can always help. People use `make_own_token`."""
    secret, digest = new_secret("cb_")
    Token.objects.create(user=user, name=name, digest=digest, origin=origin_of(key))
    return secret


@transaction.atomic
def make_own_token(user: User, name: str, form_key: str = "") -> str:
    lock_person(user)
    require_new_form(user.tokens.all(), form_key)
    if user.tokens.count() >= (limit := settings.CLAIMBOARD_TOKENS_PER_PERSON):
        raise Conflict(f"A person can have at most {limit} tokens. Revoke one first.")
    return issue_token(user, name, key=form_key)


def user_for_token(secret: str) -> User | None:
    tokens = Token.objects.filter(digest=digest_of(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    if token is None:
        return None
    if token.last_used_on != timezone.localdate():
        tokens.update(last_used_on=timezone.localdate())
    return token.user
