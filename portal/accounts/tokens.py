"""Secrets that are shown once: API tokens, invitations and the set-up link."""

import secrets

from django.utils import timezone

from judging.core.digests import digest_bytes
from portal.accounts.models import Token, User


def digest_of(secret: str) -> str:
    return digest_bytes(secret.encode(errors="replace"))


def new_secret(prefix: str = "") -> tuple[str, str]:
    """A secret, and the digest to store in its place."""
    secret = prefix + secrets.token_urlsafe(32)
    return secret, digest_of(secret)


def issue_token(user: User, name: str) -> str:
    secret, digest = new_secret("cb_")
    Token.objects.create(user=user, name=name, digest=digest)
    return secret


def user_for_token(secret: str) -> User | None:
    tokens = Token.objects.filter(digest=digest_of(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    if token is None:
        return None
    if token.last_used_on != timezone.localdate():
        tokens.update(last_used_on=timezone.localdate())
    return token.user
