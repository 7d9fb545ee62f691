"""The board's routes. They need no token, unless the benchmark is private."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from judging.core.errors import InputError, Problem
from leaderboard.access import Viewer
from leaderboard.api import shapes
from leaderboard.display import filters, registrations
from leaderboard.display.board_context import Scene
from leaderboard.display.corrections import public_corrections
from leaderboard.display.entry_badges import judged_submissions, marks_of
from leaderboard.display.rows import board_facts, difference, row
from leaderboard.models import Score
from leaderboard.scores import strata
from leaderboard.scores.comparing import gaps_between

BOARD_CHOICE = [
    OpenApiParameter("judge", description="A judge's name. Default: the board shown first."),
    OpenApiParameter("version", int, description="A claim-set version. Default: the newest."),
]
_BOARD = [
    *BOARD_CHOICE,
    OpenApiParameter("scores", enum=Score.Basis.values, description="`judge` leaves rulings out."),
]
PAGING = [
    OpenApiParameter("page", int, description="The page number, starting at 1."),
    OpenApiParameter("page_size", int, description="100 by default, 1,000 at most."),
]
_LISTING = [
    OpenApiParameter("q", description="Words to find in system, version, model or submitter."),
    *(OpenApiParameter(key, description="Only rows with this value.") for key in filters.FILTERS),
    OpenApiParameter(
        "sort", description=f"One of {', '.join(filters.ORDERS)}. A leading `-` reverses it."
    ),
    *PAGING,
]
_PAIR = [OpenApiParameter(key, required=True, description="An entry's slug.") for key in "ab"]
REFUSALS = {400: shapes.BoardRefusalSerializer, 404: shapes.BoardRefusalSerializer}


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1_000


class BoardView(APIView):
    permission_classes = [AllowAny]

    def scene(self, slug: str) -> Scene:
        viewer = Viewer(self.request.user)
        return Scene.asked_for(viewer, viewer.benchmark_or_404(slug), self.request.query_params)


class LeaderboardView(BoardView):
    @extend_schema(
        operation_id="leaderboard",
        parameters=_BOARD + _LISTING,
        responses={200: shapes.LeaderboardSerializer, **REFUSALS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """The published entries, in rank order."""
        scene, pages = self.scene(slug), Pages()
        scores = filters.narrowed(scene.rows, request.query_params)
        rows = [row(score) for score in pages.paginate_queryset(scores, request) or []]
        return Response(
            board_facts(scene.board, scene.basis) | pages.get_paginated_response(rows).data
        )


class EntryView(BoardView):
    @extend_schema(
        operation_id="entry",
        parameters=_BOARD,
        responses={200: shapes.EntrySerializer, **REFUSALS},
    )
    def get(self, request: Request, slug: str, entry: str) -> Response:
        """One published entry, with its strata."""
        scene = self.scene(slug)
        score = scene.score_or_404(entry)
        details = {
            "strata": strata.published(scene.board.claim_set, score, scene.viewer),
            "marks": [
                mark.name for mark in marks_of(score.entry, scene.board.judge, score.continued)
            ],
            "corrections": public_corrections(score.entry),
            "judged_submissions": judged_submissions(score.entry),
            **registrations.for_api(score, scene.benchmark.canary),
        }
        return Response(board_facts(scene.board, scene.basis) | row(score) | details)


class CompareView(BoardView):
    @extend_schema(
        operation_id="compare",
        parameters=_PAIR + _BOARD,
        responses={200: shapes.ComparisonSerializer, **REFUSALS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """The scores of entry a minus those of entry b, on the same resamples of the claims."""
        scene = self.scene(slug)
        slugs = {key: request.query_params.get(key, "") for key in "ab"}
        if missing := [key for key, given in slugs.items() if not given]:
            raise InputError(Problem("Give an entry's slug.", place=key) for key in missing)
        a, b = (scene.score_or_404(given) for given in slugs.values())
        gaps = {name: gap and difference(gap) for name, gap in gaps_between(a, b).items()}
        alike = {"pass_comparable": len(a.run_recalls) == len(b.run_recalls)}
        return Response(board_facts(scene.board, scene.basis) | slugs | gaps | alike)
