from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest

from portal.accounts.teams import INVITATION_SESSION_KEY, open_invitations


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        """When sign-up is closed, a person with a team's invitation can still sign up."""
        if settings.CLAIMBOARD_SIGNUP_OPEN:
            return True
        digest = request.session.get(INVITATION_SESSION_KEY, "")
        return open_invitations().filter(digest=digest).exists()


class SocialAccountAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_app(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().get_app(*args, **kwargs)
        except ObjectDoesNotExist:
            raise Http404("Signing in with GitHub is not set up on this site.") from None
