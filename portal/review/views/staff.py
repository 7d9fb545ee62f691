"""How each of staff's pages begins."""

from uuid import UUID

from django.http import HttpRequest

from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.models import Entry


def reviewed_benchmark(request: HttpRequest, slug: str) -> tuple[Viewer, Benchmark]:
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    viewer.require_reviewer(benchmark)
    return viewer, benchmark


def reviewed_entry(request: HttpRequest, entry_id: UUID) -> tuple[Viewer, Entry]:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    viewer.require_reviewer(entry.benchmark)
    return viewer, entry
