"""Who reaches the pages under /b/SLUG/manage/."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from leaderboard.access import Viewer

View = Callable[..., HttpResponse]


def for_maintainers(view: View) -> View:
    """Call `view(request, viewer, benchmark, ...)` for the benchmark's maintainers only."""

    @wraps(view)
    def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponse:
        viewer = Viewer(request.user)
        benchmark = viewer.benchmark_or_404(slug)
        viewer.require_maintainer(benchmark)
        return view(request, viewer, benchmark, **arguments)

    return never_cache(login_required(guarded))
