"""Correcting a submission's metadata and reinstating it, for its team and for maintainers."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from judging.core.errors import Conflict
from leaderboard.access import Viewer
from leaderboard.entries import metadata_of
from leaderboard.models import Entry
from leaderboard.workflow.correct_metadata import is_teams_to_correct, require_corrector
from leaderboard.workflow.publish import lock_entry
from leaderboard.workflow.status import status_of
from portal.forms import bind, showing_refusals
from portal.submissions import undo
from portal.submissions.correct import correct
from portal.submissions.forms import CorrectionForm, values_from
from portal.submissions.progress import MAX_REASON


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def correct_metadata(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    require_corrector(entry, viewer)
    if entry.deleted_at:
        raise Conflict("This submission has been deleted.")
    if request.method != "POST":
        return _show(request, viewer, entry, _form(request, entry))
    with transaction.atomic():
        lock_entry(entry)  # so that the form is compared with the values that it will replace
        form = _form(request, entry)
        if form.is_valid():
            with showing_refusals(form):
                if correct(entry, viewer, form.edited_metadata(), form.cleaned_data["reason"]):
                    checks = "" if entry.checked_at else " The checks run again."
                    messages.success(request, f"The metadata is corrected.{checks}")
                else:
                    messages.info(request, "Nothing was changed.")
                return redirect(_page_of(entry))
    return _show(request, viewer, entry, form)


def _page_of(entry: Entry) -> str:
    """Imported results never pass through review, so they are corrected from their public page."""
    if entry.is_published and entry.is_imported and not entry.benchmark.has_books:
        return reverse("entry", args=[entry.benchmark.slug, entry.slug])
    return reverse("submission", args=[entry.pk])


def _form(request: HttpRequest, entry: Entry) -> CorrectionForm:
    initial = values_from(metadata_of(entry))
    form = bind(CorrectionForm, request, run_count=entry.runs.count(), initial=initial)
    if not entry.benchmark.has_books:
        del form.fields["track"]
    return form


def _show(request: HttpRequest, viewer: Viewer, entry: Entry, form: CorrectionForm) -> HttpResponse:
    by_team = is_teams_to_correct(entry, viewer)
    form.ask_for_reason(by_team=by_team, is_public=entry.published_at is not None)
    context = {"benchmark": entry.benchmark, "entry": entry, "form": form, "by_team": by_team}
    context["back"] = _page_of(entry)
    return render(request, "submissions/correct.html", context, status=400 if form.errors else 200)


@login_required
@require_POST
def reinstate(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    undo.reinstate(entry, viewer, request.POST.get("reason", "")[:MAX_REASON])
    messages.success(request, f"The submission is reinstated. It is now {status_of(entry).name}.")
    return redirect("submission", entry.pk)
