"""A team's pages for its registrations, and a maintainer's redaction."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from leaderboard.access import Viewer
from leaderboard.boards import first_board, listed_scores
from leaderboard.display.names import distinct_names
from leaderboard.display.responses import page_of
from leaderboard.models import Entry
from leaderboard.workflow import abandon as abandoning
from portal.accounts.models import signed_in
from portal.accounts.teams import teams_of
from portal.forms import bind, showing_refusals
from portal.review.forms import typed_reason
from portal.submissions.forms import team_field
from portal.submissions.registrations import actions
from portal.submissions.registrations.forms import RegistrationForm

_PAGE_SIZE = 25


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def register(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    viewer = Viewer(user)
    benchmark = viewer.benchmark_or_404(slug)
    team = team_field(list(teams_of(user)))
    form = bind(RegistrationForm, request, benchmark=benchmark, team=team)
    if form.is_valid():
        with showing_refusals(form):
            made = actions.register(benchmark, user, form.cleaned_data)
            return redirect("registration", made.pk)
    own = viewer.registrations().filter(benchmark=benchmark)
    if earlier := own.with_id(request.GET.get("copy", "")):
        form.copy(earlier)
    if board := first_board(benchmark):
        ids = list(listed_scores(board).values_list("entry", flat=True))
        rivals = list(map(Entry.objects.select_related("team").in_bulk(ids).__getitem__, ids))
        form.offer(list(zip((e.slug for e in rivals), distinct_names(rivals), strict=True)))
    context = {
        "benchmark": benchmark,
        "tab": "submit",
        "closed": actions.why_closed(benchmark),
        "form": form,
        "page": page_of(request, own, _PAGE_SIZE),
    }
    return render(request, "registrations/new.html", context, status=400 if form.errors else 200)


@login_required
@never_cache
@require_safe
def registration(request: HttpRequest, registration_id: UUID) -> HttpResponse:
    own = Viewer(request.user).registration_or_404(registration_id)
    context = {"benchmark": own.benchmark, "tab": "submit", "registration": own}
    return render(request, "registrations/registration.html", context)


@login_required
@require_POST
def abandon(request: HttpRequest, registration_id: UUID) -> HttpResponse:
    abandoning.abandon(Viewer(request.user).registration_or_404(registration_id))
    return redirect("registration", registration_id)


@login_required
@require_POST
def redact(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer = Viewer(request.user)
    actions.redact(viewer.submission_or_404(entry_id), viewer, typed_reason(request))
    messages.success(request, "The registration's text is erased. The team can see your reason.")
    return redirect("review_submission", entry_id)
