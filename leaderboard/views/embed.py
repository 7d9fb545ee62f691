"""The board as a plain table, for another site's frame."""

from typing import Any

from csp.decorators import csp_replace
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.clickjacking import xframe_options_exempt

from leaderboard.access import Viewer
from leaderboard.display.board_context import Scene
from leaderboard.display.caching import public_page
from leaderboard.display.costs import cost_columns
from leaderboard.display.filters import narrowed
from leaderboard.display.names import named, pass_heading, words_for
from leaderboard.display.precision import has_figure

MOST_ROWS = 100


@xframe_options_exempt
@csp_replace({"frame-ancestors": ["*"], "script-src": ["'none'"], "form-action": ["'none'"]})
@public_page
def embed(request: HttpRequest, slug: str) -> HttpResponse:
    """Shows what a stranger sees, whoever is signed in, so a frame cannot reveal anything."""
    stranger = Viewer()
    scene = Scene.asked_for(stranger, stranger.benchmark_or_404(slug), request.GET)
    return render(request, "leaderboard/embed.html", plain_board(request, scene, MOST_ROWS))


def plain_board(request: HttpRequest, scene: Scene, most: int | None = None) -> dict[str, Any]:
    """The context of parts/plain_board.html."""
    scores = list(narrowed(scene.rows, request.GET)[:most])
    return {
        "scene": scene,
        "words": words_for(scene.benchmark),
        "rows": named(scores),
        "board_pass": pass_heading(scores),
        "has_both": any(score.unranked for score in scores),
        "has_precision": any(map(has_figure, scores)),
        **cost_columns(scores),
    }
