"""A team's page, for its members, and the invitation links that lead to it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from leaderboard.access import Viewer
from leaderboard.models import Membership, Team
from portal.accounts import invitations, teams
from portal.accounts.forms import OnceForm, RenameTeamForm
from portal.accounts.models import signed_in
from portal.accounts.tokens import AlreadyMade
from portal.forms import bind, showing_refusals


def _own_team(request: HttpRequest, team_id: int) -> Team:
    return get_object_or_404(teams.teams_of(signed_in(request)), pk=team_id)


def _membership(request: HttpRequest, team_id: int, membership_id: int) -> Membership:
    return get_object_or_404(_own_team(request, team_id).memberships, pk=membership_id)


def _page(request: HttpRequest, team: Team, link: str = "", **more: object) -> HttpResponse:
    benchmarks = Viewer(request.user).benchmarks()
    links = teams.open_invitations().filter(team=team).select_related("made_by__user")
    context = {
        "team": team,
        "is_owner": teams.is_owner(team, signed_in(request)),
        "memberships": team.memberships.select_related("user").order_by("pk"),
        "invitations": links.order_by("pk"),
        "invitation_form": OnceForm(),
        "has_submitted": team.entries.exists(),
        "benchmarks": [each for each in benchmarks.filter(is_archived=False) if each.takes_uploads],
        "days": teams.INVITATION_DAYS,
        "link": link,
        "is_last": not teams.others_in(team, signed_in(request)).exists(),
        "rename_form": RenameTeamForm(initial={"name": team.name}),
    }
    return render(request, "accounts/team.html", context | more)


@login_required
@require_safe
def team(request: HttpRequest, team_id: int) -> HttpResponse:
    return _page(request, _own_team(request, team_id))


@login_required
@require_POST
@never_cache
def invite(request: HttpRequest, team_id: int) -> HttpResponse:
    team = _own_team(request, team_id)
    try:
        secret = teams.invite(team, signed_in(request), request.POST.get("form_key", ""))
    except AlreadyMade as repeated:
        messages.info(request, str(repeated))
        return redirect("team", team_id)
    return _page(request, team, request.build_absolute_uri(reverse("invitation", args=[secret])))


@login_required
@require_POST
def rename(request: HttpRequest, team_id: int) -> HttpResponse:
    team = _own_team(request, team_id)
    teams.require_owner(team, signed_in(request))
    form = bind(RenameTeamForm, request, initial={"name": team.name})
    if form.is_valid():
        with showing_refusals(form):
            teams.rename(team, form.cleaned_data["name"], signed_in(request))
            messages.success(request, f"The team is now called {team.name}.")
            return redirect("team", team_id)
    return _page(request, _own_team(request, team_id), rename_form=form)


@login_required
@require_POST
def delete_team(request: HttpRequest, team_id: int) -> HttpResponse:
    team = _own_team(request, team_id)
    teams.delete_team(team, signed_in(request))
    messages.success(request, f"You deleted the team {team.name}.")
    return redirect("account")


@login_required
@require_POST
def revoke_invitation(request: HttpRequest, team_id: int, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(_own_team(request, team_id).invitations, pk=invitation_id)
    teams.revoke_invitation(invitation, signed_in(request))
    messages.success(request, "The link no longer works.")
    return redirect("team", team_id)


@login_required
@require_POST
def set_owner(request: HttpRequest, team_id: int, membership_id: int) -> HttpResponse:
    membership = _membership(request, team_id, membership_id)
    teams.set_owner(membership, signed_in(request), owner=request.POST.get("owner") == "yes")
    return redirect("team", team_id)


@login_required
@require_POST
def remove_member(request: HttpRequest, team_id: int, membership_id: int) -> HttpResponse:
    membership = _membership(request, team_id, membership_id)
    teams.remove(membership, signed_in(request))
    messages.success(request, f"{membership.user.email} has left {membership.team.name}.")
    has_left = membership.user_id == request.user.pk
    return redirect("account") if has_left else redirect("team", team_id)


@never_cache
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    found = teams.find_invitation(secret)
    if found is None:
        raise Http404("This invitation was used, revoked or has expired. Ask for another.")
    if not request.user.is_authenticated:
        request.session[teams.INVITATION_SESSION_KEY] = found.digest
    if request.method != "POST":
        return render(request, "accounts/invitation.html", {"invitation": found})
    if not request.user.is_authenticated:
        return redirect_to_login(request.path)
    if found.benchmark:
        invitations.accept(found, signed_in(request))
        messages.success(request, f"You have joined {found.benchmark.name}.")
        if not Viewer(request.user).benchmarks().filter(pk=found.benchmark.pk).exists():
            messages.info(request, "You will see it here once its claims are released.")
            return redirect("home")
        return redirect("board" if found.benchmark.has_teams else "report", found.benchmark.slug)
    teams.accept(found, signed_in(request))
    messages.success(request, f"You are a member of {found.team}.")
    return redirect("team", found.team_id)
