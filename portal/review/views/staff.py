from uuid import UUID

from django.http import HttpRequest

from leaderboard.access import Viewer
from leaderboard.models import Entry


def reviewed_entry(request: HttpRequest, entry_id: UUID) -> tuple[Viewer, Entry]:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    viewer.require_reviewer(entry.benchmark)
    return viewer, entry
