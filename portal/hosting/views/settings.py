"""A new benchmark, its settings, its About page and its people."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from judging.core.humanize import listed
from judging.models import Benchmark
from leaderboard.access import Viewer, roles_on
from leaderboard.boards import official_board
from portal.accounts import invitations, teams
from portal.accounts.lockout import is_verified
from portal.accounts.models import User, signed_in
from portal.decorators import for_maintainers
from portal.forms import bind, showing_refusals
from portal.hosting import benchmark_settings, deletion, roles
from portal.hosting.forms.settings import (
    BenchmarkForm,
    BenchmarkLimitsForm,
    GrantForm,
    InviteForm,
    NewBenchmarkForm,
    SettingsForm,
)
from portal.hosting.forms.strata_descriptions import AboutAndStrataForm
from portal.hosting.in_house import preset
from portal.hosting.spending_limits import limit_benchmark


@login_required
def new_benchmark(request: HttpRequest) -> HttpResponse:
    viewer = Viewer(request.user)
    viewer.require_site_maintainer()
    form = bind(NewBenchmarkForm, request)
    if form.is_valid():
        with showing_refusals(form):
            benchmark = benchmark_settings.create_benchmark(viewer, **form.cleaned_data)
            next_page = "manage_claims" if benchmark.has_books else "manage_results"
            return redirect(next_page, benchmark.slug)
    return render(request, "hosting/new.html", {"form": form}, status=400 if form.errors else 200)


@for_maintainers
def settings(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    form = bind(SettingsForm, request, benchmark=benchmark, viewer=viewer)
    more = {"official": official_board(benchmark), "kept": deletion.obstacle(benchmark, viewer)}
    return _edit(request, viewer, form, "settings", "manage", **more)


@for_maintainers
def limits(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    viewer.require_site_maintainer()
    initial = {
        "usd": benchmark.ceiling_usd,
        "tokens": benchmark.ceiling_tokens,
        "judges": benchmark.allowed_judges.all(),
    }
    form = bind(BenchmarkLimitsForm, request, initial=initial)
    if form.is_valid():
        with showing_refusals(form):
            limit_benchmark(benchmark, viewer, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("manage", benchmark.slug)
    context = {"benchmark": benchmark, "tab": "manage", "form": form}
    return render(request, "hosting/limits.html", context, status=400 if form.errors else 200)


@for_maintainers
def about(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    form = bind(AboutAndStrataForm, request, benchmark=benchmark)
    return _edit(request, viewer, form, "about", "manage_about")


def _edit(
    request: HttpRequest, viewer: Viewer, form: BenchmarkForm, page: str, tab: str, **more: object
) -> HttpResponse:
    if form.is_valid():
        with showing_refusals(form):
            was_in_house = preset.is_in_house(form.benchmark)
            reason = form.cleaned_data.get("reason", "")
            changed = benchmark_settings.configure(form.benchmark, viewer, form.values, reason)
            messages.success(request, "Saved." if changed else "There were no changes to save.")
            if was_in_house and "visibility" in changed:
                messages.info(request, "The in-house settings are back to the usual ones.")
            return redirect(tab, form.benchmark.slug)
    context = {"benchmark": form.benchmark, "tab": tab, "form": form, **more}
    return render(request, f"hosting/{page}.html", context, status=400 if form.errors else 200)


@for_maintainers
def people(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    """Shows no teams, dates or activity, because they could link a person to a submission."""
    form = bind(GrantForm, request)
    if form.is_valid():
        with showing_refusals(form):
            roles.grant(benchmark, viewer, form.cleaned_data["emails"], form.cleaned_data["level"])
            _warn_of_unverified(request, form.cleaned_data["emails"])
            return _after_a_role_changed(request, benchmark)
    return _people_page(request, benchmark, form)


@for_maintainers
@require_POST
def invite(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    form = InviteForm(request.POST)
    if form.is_valid():
        with showing_refusals(form):
            secret = invitations.invite(benchmark, signed_in(request), **form.cleaned_data)
            link = request.build_absolute_uri(reverse("invitation", args=[secret]))
            return _people_page(request, benchmark, GrantForm(), link)
    # With a new key, so that pressing the button again makes a link.
    for cause in form.non_field_errors() or ["Choose a role."]:
        messages.warning(request, str(cause))
    return redirect("manage_people", benchmark.slug)


@for_maintainers
@require_POST
def revoke_invitation(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, invitation_id: int
) -> HttpResponse:
    invitations.revoke(benchmark, viewer, invitation_id)
    messages.success(request, "The link no longer works.")
    return redirect("manage_people", benchmark.slug)


def _people_page(
    request: HttpRequest, benchmark: Benchmark, form: GrantForm, link: str = ""
) -> HttpResponse:
    if not benchmark.has_books:
        form.word_for_tasks()
    held = roles_on(benchmark).filter(user__is_active=True)
    links = teams.open_invitations().filter(benchmark=benchmark)
    context = {
        "benchmark": benchmark,
        "tab": "manage_people",
        "form": form,
        "invite_form": InviteForm(),
        "link": link,
        "invitations": links.select_related("made_by_role__user").order_by("pk"),
        "days": teams.INVITATION_DAYS,
        "roles": held.select_related("user").order_by("-level", "user__email"),
    }
    return render(request, "hosting/people.html", context, status=400 if form.errors else 200)


@for_maintainers
@require_POST
def revoke(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, user_id: int
) -> HttpResponse:
    roles.revoke(benchmark, viewer, user_id)
    return _after_a_role_changed(request, benchmark)


def _warn_of_unverified(request: HttpRequest, emails: list[str]) -> None:
    users = User.objects.filter(email__in=[email.lower() for email in emails]).order_by("email")
    if unverified := [user.email for user in users if not is_verified(user)]:
        messages.warning(
            request,
            f"Anyone could have signed up as {listed(unverified)}, because the email was never "
            "verified. Ask the person whether the account is theirs. If not, remove the role.",
        )


def _after_a_role_changed(request: HttpRequest, benchmark: Benchmark) -> HttpResponse:
    if Viewer(request.user).maintains(benchmark):
        messages.success(request, "Saved.")
        return redirect("manage_people", benchmark.slug)
    messages.info(request, f"You no longer maintain {benchmark.name}.")
    return redirect("home")
