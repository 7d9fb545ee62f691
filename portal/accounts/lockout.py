"""Taking away the ways into an account that someone else may have made."""

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.db import transaction

from portal.accounts import teams
from portal.accounts.models import User
from portal.accounts.tokens import digest_of


def is_verified(user: User) -> bool:
    """If not, anyone could have signed up under this address."""
    return bool(EmailAddress.objects.filter(user=user, email=user.email, verified=True))


def revoke_secrets(user: User, *, link_key: str = "") -> None:
    """Revoke tokens and invitations, but not the token that was printed with this password link."""
    user.tokens.exclude(origin=digest_of(link_key)).delete()
    teams.invitations_by(user).delete()


@transaction.atomic
def lock_others_out(user: User, *, password: str | None = None, link_key: str = "") -> None:
    """Replace or drop the password, which ends every session, and revoke what it could make."""
    user.set_password(password)
    user.save(update_fields=["password"])
    revoke_secrets(user, link_key=link_key)
    # A password reset could be sent to one of these.
    others = EmailAddress.objects.filter(user=user).exclude(email=user.email)
    others.filter(verified=False).delete()
    if not is_verified(user):
        others.delete()
        SocialAccount.objects.filter(user=user).delete()
        # So that a stranger's team never gets the maintainers' mark.
        user.founded_teams.clear()
