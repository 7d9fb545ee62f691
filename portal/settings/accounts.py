"""Signing in, and mail."""

import environ

from portal.settings.environment import count, switch, text, url

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "account"

CLAIMBOARD_SIGNUP_OPEN = switch("CLAIMBOARD_SIGNUP_OPEN", True)
CLAIMBOARD_INVITATIONS_PER_TEAM = count("CLAIMBOARD_INVITATIONS_PER_TEAM", 50)
_mail = url("EMAIL_URL", "smtp+tls://USER:PASSWORD@HOST:587", tuple(environ.Env.EMAIL_SCHEMES))
CLAIMBOARD_SENDS_MAIL = bool(_mail)

EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
if CLAIMBOARD_SENDS_MAIL:
    vars().update(environ.Env.email_url_config(_mail))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = text("CLAIMBOARD_MAIL_FROM", "claimboard@localhost")

ACCOUNT_ADAPTER = "portal.accounts.adapters.AccountAdapter"
ACCOUNT_FORMS = {
    "change_password": "portal.accounts.forms.ChangePasswordForm",
    "reset_password_from_key": "portal.accounts.forms.ResetPasswordForm",
}
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if CLAIMBOARD_SENDS_MAIL else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Claimboard] "
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = {"resend_confirmation": "20/m/ip,3/5m/key"}

SOCIALACCOUNT_ADAPTER = "portal.accounts.adapters.SocialAccountAdapter"
SOCIALACCOUNT_PROVIDERS = {}
if text("CLAIMBOARD_GITHUB_CLIENT_ID"):
    SOCIALACCOUNT_PROVIDERS["github"] = {
        "APP": {
            "client_id": text("CLAIMBOARD_GITHUB_CLIENT_ID"),
            "secret": text("CLAIMBOARD_GITHUB_SECRET"),
        },
        "SCOPE": ["user:email"],
    }
