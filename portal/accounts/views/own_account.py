"""Changing one's email, and closing one's account."""

from allauth.account.views import email as change_by_mail
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from portal.accounts import own_account, teams
from portal.accounts.forms import EmailForm, PasswordCheckForm
from portal.accounts.models import signed_in
from portal.forms import bind, showing_refusals


@login_required
def email(request: HttpRequest) -> HttpResponse:
    if settings.CLAIMBOARD_SENDS_MAIL:
        response: HttpResponse = change_by_mail(request)
        return response
    user = signed_in(request)
    form = bind(EmailForm, request, user=user)
    if form.is_valid():
        with showing_refusals(form):
            own_account.change_email(user, form.cleaned_data["email"])
            messages.success(request, f"Your email is now {user.email}. Use it to sign in.")
            return redirect("account")
    status = 400 if form.errors else 200
    return render(request, "accounts/email.html", {"form": form}, status=status)


@login_required
def close(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = bind(PasswordCheckForm, request, user=user)
    if form.is_valid():
        with showing_refusals(form):
            own_account.close(user)
            logout(request)
            messages.success(request, "Your account is closed.")
            return redirect("home")
    context = {
        "form": form,
        "obstacles": own_account.obstacles(user),
        "ending": [team for team in teams.teams_of(user) if not teams.others_in(team, user)],
    }
    return render(request, "accounts/close.html", context, status=400 if form.errors else 200)
