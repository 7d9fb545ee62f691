"""What a maintainer does from a submission's page."""

from pathlib import PurePosixPath
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from judging import storage
from judging.core.errors import InputError, NotAllowed
from leaderboard.access import Viewer
from leaderboard.checks import run as checks
from leaderboard.display.responses import saved_as
from leaderboard.models import Entry
from leaderboard.workflow import publish as publishing
from portal.review import takedown
from portal.review.views.staff import reviewed_entry
from portal.review.views.submission import files_of


@login_required
@require_POST
def close(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = _maintained_entry(request, entry_id)
    publishing.close_review(entry, viewer)
    return _done(request, entry, "Review is closed. Check the name and metadata, then publish.")


@login_required
@require_POST
def unseal(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = _maintained_entry(request, entry_id)
    publishing.unseal(entry, viewer, _reason(request))
    return _done(request, entry, "Unsealed. Rulings made from now on are marked publicly.")


@login_required
@require_POST
def publish(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = _maintained_entry(request, entry_id)
    publishing.publish(entry, viewer)
    return _done(request, entry, "Published.")


@login_required
@require_POST
def reject(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = _maintained_entry(request, entry_id)
    if not _reason(request):
        raise InputError("Tell the team why its submission is rejected.", place="reason")
    publishing.reject(entry, viewer, _reason(request))
    return _done(request, entry, "Rejected. The team is told why.")


@login_required
@require_POST
def clear_flag(request: HttpRequest, entry_id: UUID, flag_id: int) -> HttpResponse:
    viewer, entry = _maintained_entry(request, entry_id)
    checks.clear_flag(get_object_or_404(entry.flags, pk=flag_id), viewer, _reason(request))
    return _done(request, entry, "The flag is cleared.")


@login_required
@require_POST
def take_down(request: HttpRequest, entry_id: UUID) -> HttpResponse:
    viewer, entry = _maintained_entry(request, entry_id)
    chosen = {listed.key: listed for listed in files_of(entry, viewer)}.get(
        request.POST.get("file", "")
    )
    if chosen is None:
        raise InputError("Choose one of this submission's files.", place="file")
    takedown.take_down(entry, chosen.file, viewer, _reason(request))
    return _done(request, entry, f"{chosen.title} is taken down. Its hash stays on record.")


@login_required
@require_safe
def download(request: HttpRequest, entry_id: UUID, attachment_id: int) -> StreamingHttpResponse:
    """A prompt or trajectory as it was uploaded, so only once there is nothing left to mask."""
    viewer, entry = _maintained_entry(request, entry_id)
    if not viewer.sight(entry).private:
        raise NotAllowed("Prompts and trajectories can be downloaded once review is closed.")
    attachment = get_object_or_404(entry.attachments, pk=attachment_id)
    if not attachment.is_servable:
        raise Http404("This file is withheld or was taken down.")
    name = PurePosixPath(attachment.name).name
    return StreamingHttpResponse(
        storage.chunks(attachment.storage_name),
        content_type="application/octet-stream",
        headers=saved_as(name) | {"Content-Length": str(attachment.size)},
    )


def _maintained_entry(request: HttpRequest, entry_id: UUID) -> tuple[Viewer, Entry]:
    viewer, entry = reviewed_entry(request, entry_id)
    viewer.require_maintainer(entry.benchmark)
    return viewer, entry


def _reason(request: HttpRequest) -> str:
    return request.POST.get("reason", "").strip()


def _done(request: HttpRequest, entry: Entry, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("review_submission", entry.pk)
