"""Decorators for a benchmark's staff pages. Each calls `view(request, viewer, benchmark, ...)`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from judging.models import Benchmark
from leaderboard.access import Viewer

View = Callable[..., HttpResponse]


def for_reviewers(view: View) -> View:
    return _guard(view, Viewer.require_reviewer)


def for_maintainers(view: View) -> View:
    return _guard(view, Viewer.require_maintainer)


def _guard(view: View, require: Callable[[Viewer, Benchmark], None]) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponse:
        viewer = Viewer(request.user)
        benchmark = viewer.benchmark_or_404(slug)
        require(viewer, benchmark)
        return view(request, viewer, benchmark, **arguments)

    return never_cache(login_required(guarded))
