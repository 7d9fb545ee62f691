"""The About page: the maintainers' description of a benchmark, and how scoring works."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.access import Viewer
from leaderboard.display.board_context import NoBoardYet, Scene
from leaderboard.display.caching import public_page
from leaderboard.display.names import words_for


@public_page
def about(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    try:
        scene = Scene.asked_for(viewer, benchmark, request.GET)
    except NoBoardYet:
        scene = None
    context = {
        "benchmark": benchmark,
        "tab": "about",
        "scene": scene,
        "board": scene and scene.board,
        "words": words_for(benchmark),
        "runs": benchmark.run_count,
        "maintains": viewer.maintains(benchmark),
        "links": [
            link for link in benchmark.links if link["url"].lower().startswith(("https:", "http:"))
        ],
    }
    return render(request, "leaderboard/about.html", context)
