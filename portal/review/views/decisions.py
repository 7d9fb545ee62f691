"""What a maintainer does from a submission's page."""

from collections.abc import Callable
from functools import wraps
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from judging.core.errors import Conflict, InputError, NotAllowed
from leaderboard.access import Viewer
from leaderboard.checks import run as checks
from leaderboard.models import Entry
from leaderboard.views.texts import attachment_download
from leaderboard.workflow import publish as publishing
from portal.decorators import View
from portal.review import reopening, takedown
from portal.review.forms import typed_reason
from portal.review.views.staff import reviewed_entry
from portal.review.views.submission import files_of


def _decision(act: Callable[..., str]) -> View:
    """Makes a POST view of `act(request, viewer, entry, ...)`, which returns a success message."""

    @wraps(act)
    def view(request: HttpRequest, entry_id: UUID, *ids: int, **named_ids: int) -> HttpResponse:
        viewer, entry = _maintained_entry(request, entry_id)
        before = entry.state
        messages.success(request, act(request, viewer, entry, *ids, **named_ids))
        entry.refresh_from_db(fields=["state"])
        if entry.state != before and act.__name__ not in ("publish", "reject"):
            messages.warning(request, f"As a result, this submission is now {entry.state}.")
        return redirect("review_submission", entry.pk)

    return login_required(require_POST(view))


@_decision
def close(request: HttpRequest, viewer: Viewer, entry: Entry) -> str:
    publishing.close_review(entry, viewer)
    return "Review is closed. Check the name and metadata, then publish."


@_decision
def unseal(request: HttpRequest, viewer: Viewer, entry: Entry) -> str:
    publishing.unseal(entry, viewer, typed_reason(request))
    return "The submitter is revealed. Rulings made from now on are marked publicly."


@_decision
def publish(request: HttpRequest, viewer: Viewer, entry: Entry) -> str:
    publishing.publish(entry, viewer)
    return "Published."


@_decision
def reject(request: HttpRequest, viewer: Viewer, entry: Entry) -> str:
    if not typed_reason(request):
        raise InputError("Tell the team why its submission is rejected.", place="reason")
    if entry.state == Entry.State.REJECTED:
        raise Conflict("This submission is already rejected, so your reason was not sent.")
    publishing.reject(entry, viewer, typed_reason(request))
    return "Rejected. The team can see your reason."


@_decision
def clear_flag(request: HttpRequest, viewer: Viewer, entry: Entry, flag_id: int) -> str:
    checks.clear_flag(get_object_or_404(entry.flags, pk=flag_id), viewer, typed_reason(request))
    return "The flag is cleared."


@_decision
def reopen_flag(request: HttpRequest, viewer: Viewer, entry: Entry, flag_id: int) -> str:
    reopening.reopen_flag(get_object_or_404(entry.flags, pk=flag_id), viewer, typed_reason(request))
    return "The flag is open again."


@_decision
def reopen(request: HttpRequest, viewer: Viewer, entry: Entry) -> str:
    reopening.reopen_review(entry, viewer, typed_reason(request))
    return "Review is open again. The submitter stays revealed."


@_decision
def take_down(request: HttpRequest, viewer: Viewer, entry: Entry) -> str:
    for listed in files_of(entry, viewer):
        if listed.key == request.POST.get("file"):
            takedown.take_down(entry, listed.file, viewer, typed_reason(request))
            remains = takedown.traces_of(entry, listed.file, viewer)
            more = " Its text may remain elsewhere: see the list under Files." if remains else ""
            return f"{listed.title} is taken down. Its hash is kept.{more}"
    raise InputError("Choose one of this submission's files.", place="file")


@login_required
@require_safe
def download(request: HttpRequest, entry_id: UUID, attachment_id: int) -> StreamingHttpResponse:
    """A prompt or trajectory. It is not masked, so the submitter must be revealed first."""
    viewer, entry = _maintained_entry(request, entry_id)
    if not viewer.sight(entry).private:
        raise NotAllowed("To download a prompt or trajectory, first reveal the submitter.")
    return attachment_download(get_object_or_404(entry.attachments, pk=attachment_id))


def _maintained_entry(request: HttpRequest, entry_id: UUID) -> tuple[Viewer, Entry]:
    viewer, entry = reviewed_entry(request, entry_id)
    viewer.require_maintainer(entry.benchmark)
    return viewer, entry
