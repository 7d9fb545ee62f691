"""The About page: the maintainers' description of a benchmark, and how scoring works."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.access import Viewer
from leaderboard.display.board_context import NoBoardYet, Scene
from leaderboard.display.caching import public_page
from leaderboard.display.names import PASS_K, pass_name, words_for
from leaderboard.display.parameters import spell_out
from leaderboard.display.shortening import ShownDimension, shown_strata


@public_page
def about(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    try:
        scene = Scene.asked_for(viewer, benchmark, request.GET)
    except NoBoardYet:
        scene = None
    if scene:
        spell_out(request, scene.query)
    context = {
        "benchmark": benchmark,
        "tab": "about",
        "scene": scene,
        "board": scene and scene.board,
        "words": words_for(benchmark),
        "runs": benchmark.run_count,
        # Entries of graded tasks may differ in their numbers of runs.
        "pass_name": pass_name(benchmark.run_count) if scene and scene.has_books else PASS_K,
        "described": _described_strata(scene) if scene else [],
        "maintains": viewer.maintains(benchmark),
        "links": [
            link for link in benchmark.links if link["url"].lower().startswith(("https:", "http:"))
        ],
    }
    return render(request, "leaderboard/about.html", context)


def _described_strata(scene: Scene) -> list[ShownDimension]:
    if not scene.benchmark.strata_descriptions:
        return []
    shown = shown_strata(scene.board.claim_set, list(scene.scores[:1]), scene.viewer)
    return [each for each in shown if each.description or each.described_groups]
