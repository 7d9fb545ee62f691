"""Downloading the Word file, HTML file or pages that a book was made from."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.core.errors import NotAllowed
from leaderboard.access import Viewer
from leaderboard.models import Attachment
from leaderboard.views.texts import attachment_download


@login_required
@require_safe
@never_cache
def download(request: HttpRequest, entry_id: UUID, number: int) -> StreamingHttpResponse:
    """For the team and the staff. It has its authors' names in it, so it is never public."""
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    if not viewer.sight(entry).identity:
        raise NotAllowed("The original names its authors, so the submitter must be revealed first.")
    originals = entry.attachments.filter(kind=Attachment.Kind.ORIGINAL)
    return attachment_download(get_object_or_404(originals, book__run__number=number))
