import secrets
from typing import Any

from allauth.account import forms as allauth_forms
from django import forms
from django.contrib.auth.password_validation import validate_password

from portal.accounts import lockout
from portal.accounts.models import User
from portal.accounts.people import MAX_EMAIL_LENGTH
from portal.accounts.teams import MAX_NAME_LENGTH
from portal.forms import EditForm


class SetupForm(forms.Form):
    email = forms.EmailField(
        max_length=MAX_EMAIL_LENGTH,
        widget=forms.EmailInput({"autocomplete": "email", "autofocus": True}),
    )
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        help_text="At least 8 characters, and not a common one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    team = forms.CharField(
        label="Team name",
        max_length=MAX_NAME_LENGTH,
        initial="Maintainers",
        help_text="Your own submissions will use this name.",
    )


class TeamForm(forms.Form):
    name = forms.CharField(label="Team name", max_length=MAX_NAME_LENGTH)


class RenameTeamForm(EditForm, TeamForm):
    pass


class PasswordCheckForm(allauth_forms.ReauthenticateForm):  # type: ignore[misc]
    """Wrong passwords count toward the same lock as at sign-in."""

    password = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, user=user, **options)
        if not user.has_usable_password():  # it signs in with GitHub
            del self.fields["password"]

    def clean_password(self) -> str:
        # allauth finds the account by its address, which release 1.0.0 could leave blank.
        if not self.user.email and self.user.check_password(self.cleaned_data["password"]):
            return ""
        return str(super().clean_password())


class EmailForm(PasswordCheckForm):
    email = forms.EmailField(label="New email", max_length=MAX_EMAIL_LENGTH)

    field_order = ["email", "password"]


class OnceForm(forms.Form):
    """Its key is new on each page, so the same key twice means that the page was reloaded."""

    form_key = forms.CharField(
        required=False, initial=secrets.token_urlsafe, widget=forms.HiddenInput
    )


class TokenForm(OnceForm):
    purpose = forms.CharField(label="What the token is for", max_length=100)


class ResetPasswordForm(allauth_forms.ResetPasswordKeyForm):  # type: ignore[misc]
    def save(self) -> None:
        password = self.cleaned_data["password1"]
        lockout.lock_others_out(self.user, password=password, link_key=self.temp_key)


class ChangePasswordForm(allauth_forms.ChangePasswordForm):  # type: ignore[misc]
    revoke = forms.BooleanField(
        label="Also revoke my API tokens and invitation links",
        help_text="Choose this if someone else may have known your password.",
        required=False,
    )

    def save(self) -> None:
        super().save()
        if self.cleaned_data["revoke"]:
            lockout.revoke_secrets(self.user)
