"""Template tags for the links at the top of each page."""

from dataclasses import dataclass

from django import template
from django.http import HttpRequest
from django.urls import reverse

from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.display.parameters import PARAMETERS, kept_for, with_query

register = template.Library()


@dataclass(frozen=True)
class Tab:
    title: str
    url: str
    is_current: bool
    route: str = ""


def _tabs(benchmark: Benchmark, current: str, offered: list[tuple[str, str, bool]]) -> list[Tab]:
    return [
        Tab(title, reverse(route, args=[benchmark.slug]), route == current, route)
        for route, title, is_offered in offered
        if is_offered
    ]


@register.simple_tag
def viewer_of(request: HttpRequest) -> Viewer:
    return Viewer(getattr(request, "user", None))


@register.simple_tag(takes_context=True)
def kept(context: template.Context, route: str) -> str:
    """The query for a link from a public page: its judge, its version and the reader's choices."""
    request = context.get("request")
    here = request and request.resolver_match
    if not (request and here and here.view_name in PARAMETERS):
        return ""
    return with_query("", kept_for(route, request.GET))


@register.simple_tag
def benchmark_tabs(viewer: Viewer, benchmark: Benchmark, current: str) -> list[Tab]:
    has_books = benchmark.has_books
    offered = [
        ("report", "Report", not benchmark.has_teams),
        ("documents", "Documents", not benchmark.has_teams),
        ("board", "Board", True),
        ("plots", "Plots", True),
        ("claims", "Claims" if has_books else "Tasks", viewer.sees_claims(benchmark)),
        ("compare", "Compare", True),
        ("judges", "Judges", has_books),
        ("about", "About", True),
        ("submit", "Submit", benchmark.takes_uploads and benchmark.has_teams),
        ("dashboard", "Review", viewer.reviews(benchmark)),
        ("manage", "Manage", viewer.maintains(benchmark)),
    ]
    return _tabs(benchmark, current, offered)


@register.simple_tag
def review_tabs(benchmark: Benchmark, current: str) -> list[Tab]:
    offered = [
        ("dashboard", "Dashboard", True),
        ("queue", "Queue", benchmark.has_books),
        ("review_submissions", "Submissions", True),
        ("labelling", "Ratings", benchmark.has_books),
        ("audit", "Audit log", True),
    ]
    return _tabs(benchmark, current, offered)


@register.simple_tag
def manage_tabs(benchmark: Benchmark, current: str) -> list[Tab]:
    has_books = benchmark.has_books
    offered = [
        ("manage", "Settings", True),
        ("manage_about", "About page", True),
        ("manage_results", "Results", not has_books),
        ("manage_claims", "Claims and errata", has_books),
        ("manage_boards", "Judges and boards", has_books),
        ("manage_people", "People", True),
    ]
    return _tabs(benchmark, current, offered)
