"""A person's own page: their teams and API tokens."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from portal.accounts import teams, tokens
from portal.accounts.forms import TeamForm, TokenForm
from portal.accounts.models import signed_in
from portal.forms import showing_refusals


def _page(request: HttpRequest, **context: object) -> HttpResponse:
    user = signed_in(request)
    defaults = {
        "memberships": user.memberships.select_related("team").order_by("team__name"),
        "roles": user.roles.select_related("benchmark").order_by("pk"),
        "tokens": user.tokens.order_by("-pk"),
        "team_form": TeamForm(),
        "token_form": TokenForm(),
    }
    return render(request, "accounts/account.html", defaults | context)


@login_required
@require_safe
def account(request: HttpRequest) -> HttpResponse:
    return _page(request)


@login_required
@require_POST
def new_team(request: HttpRequest) -> HttpResponse:
    form = TeamForm(request.POST)
    if form.is_valid():
        with showing_refusals(form):
            team = teams.create_team(form.cleaned_data["name"], signed_in(request))
            messages.success(request, f"You created the team {team.name}.")
            return redirect("team", team.pk)
    return _page(request, team_form=form)


@login_required
@require_POST
@never_cache
def new_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if form.is_valid():
        with showing_refusals(form):
            name, key = form.cleaned_data["purpose"], form.cleaned_data["form_key"]
            try:
                secret = tokens.make_own_token(signed_in(request), name, key)
            except tokens.AlreadyMade as repeated:
                messages.info(request, str(repeated))
                return redirect("account")
            return _page(request, new_token=secret)
    return _page(request, token_form=form)


@login_required
@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(signed_in(request).tokens, pk=token_id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
