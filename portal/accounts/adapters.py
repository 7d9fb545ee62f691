import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context as current
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.contrib.sites.shortcuts import get_current_site
from django.core.exceptions import ImproperlyConfigured, ObjectDoesNotExist
from django.http import Http404, HttpRequest

from portal.accounts.mail import outbox
from portal.accounts.models import UnsentMail
from portal.accounts.teams import INVITATION_SESSION_KEY, open_invitations

logger = logging.getLogger(__name__)

_RESET_MAILS = ("account/email/password_reset_key", "account/email/unknown_account")


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        """When sign-up is closed, a person with an invitation can still sign up."""
        if settings.CLAIMBOARD_SIGNUP_OPEN:
            return True
        digest = request.session.get(INVITATION_SESSION_KEY, "")
        return open_invitations().filter(digest=digest).exists()

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        request = current.request
        usual = {"request": request, "email": email, "current_site": get_current_site(request)}
        is_reset = template_prefix in _RESET_MAILS
        purpose = UnsentMail.Purpose.RESET if is_reset else UnsentMail.Purpose.CONFIRM
        outbox.send(request, self.render_mail(template_prefix, email, usual | context), purpose)

    def get_client_ip(self, request: HttpRequest) -> str:
        try:
            return str(super().get_client_ip(request))
        except ImproperlyConfigured:
            logger.warning(
                "A request passed fewer proxies than CLAIMBOARD_PROXY_COUNT. If all do, lower it, "
                "or make your proxy trust the one before it (TRUSTED_PROXIES in deploy/.env)."
            )
            # The nearest proxy wrote the last address, so a visitor cannot forge it.
            return request.headers["X-Forwarded-For"].rpartition(",")[2].strip()


class SocialAccountAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_app(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().get_app(*args, **kwargs)
        except ObjectDoesNotExist:
            raise Http404("Signing in with GitHub is not set up on this site.") from None
