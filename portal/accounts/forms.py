from django import forms
from django.contrib.auth.password_validation import validate_password

from portal.accounts.people import MAX_EMAIL_LENGTH
from portal.accounts.teams import MAX_NAME_LENGTH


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


class TokenForm(forms.Form):
    purpose = forms.CharField(label="What the token is for", max_length=100)
