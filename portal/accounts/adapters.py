from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest

from portal.accounts.teams import INVITATION_SESSION_KEY, open_invitations


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        """Closed sign-up still admits whoever holds a team's invitation."""
        if settings.CLAIMBOARD_SIGNUP_OPEN:
            return True
        digest = request.session.get(INVITATION_SESSION_KEY, "")
        return open_invitations().filter(digest=digest).exists()
