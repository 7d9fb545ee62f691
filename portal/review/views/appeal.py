"""The team's side of an appeal: choose a miss, then point at a passage."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from judging.core.errors import Conflict, InputError
from judging.models import Verdict
from leaderboard.access import Viewer
from leaderboard.display.cells import Reader
from leaderboard.models import Entry
from portal.forms import bind, showing_refusals
from portal.review import appeals
from portal.review.forms import AppealForm


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def appeal(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    viewer.require_owner(entry)
    if entry.benchmark.is_sealed:
        raise Conflict(appeals.obstacle(entry))
    cell_id = request.GET.get("cell", "")
    if not cell_id:
        if request.method == "POST":
            raise InputError("Choose the cell to appeal.")
        return _choose(request, entry)
    if not (cell_id.isascii() and cell_id.isdigit() and len(cell_id) < 19):
        raise Http404
    # A draft version's claims are not the team's to see.
    released = Verdict.objects.filter(claim__listings__claim_set__released_at__isnull=False)
    verdict = get_object_or_404(released.distinct(), pk=cell_id, book__run__entry=entry)
    return _write(request, viewer, entry, verdict)


def _choose(request: HttpRequest, entry: Entry) -> HttpResponse:
    misses = appeals.appealable(entry).select_related("claim", "book__run").defer("book__text")
    context = {
        "benchmark": entry.benchmark,
        "entry": entry,
        "obstacle": appeals.obstacle(entry),
        "left": appeals.appeals_left(entry),
        "misses": sorted(misses, key=lambda miss: (miss.claim.code, miss.book.run.number)),
    }
    return render(request, "review/appeal_choice.html", context)


def _write(request: HttpRequest, viewer: Viewer, entry: Entry, verdict: Verdict) -> HttpResponse:
    form = bind(AppealForm, request)
    if form.is_valid():
        with showing_refusals(form):
            appeals.file_appeal(entry, verdict, viewer, **form.cleaned_data)
            messages.success(request, "Your appeal is with the reviewers.")
            return redirect(reverse("submission", args=[entry.pk]) + "#appeals")
    reader = Reader(viewer, entry)
    cell = reader.cell(verdict)
    context = {
        "benchmark": entry.benchmark,
        "entry": entry,
        "form": form,
        "obstacle": "" if form.is_bound else appeals.obstacle(entry, verdict),
        "left": appeals.appeals_left(entry),
        "cell": cell,
        "text": reader.text(verdict.book),
        "spans": cell.spans,
    }
    return render(request, "review/appeal.html", context, status=400 if form.is_bound else 200)
