"""A board as CSV or JSON, and an entry's badge."""

import csv
import re
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.text import slugify

from leaderboard.core.stats.scoring import percent
from leaderboard.display import filters
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.responses import saved_as
from leaderboard.display.rows import RowSerializer, board_facts, row
from leaderboard.display.short_names import short_names, width_of

_SPLIT_COLUMNS = {"rank_range": ("rank_best", "rank_worst"), "ci95": ("ci95_low", "ci95_high")}
# Where a spreadsheet would see a formula: at a cell's start, also if it splits on semicolons.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


@board_page
def board_json(request: HttpRequest, scene: Scene) -> HttpResponse:
    document = board_facts(scene.board, scene.basis) | {"results": _rows(request, scene)}
    return JsonResponse(document, json_dumps_params={"indent": 1}, headers=_named(scene, "json"))


@board_page
def board_csv(request: HttpRequest, scene: Scene) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers=_named(scene, "csv"))
    facts = board_facts(scene.board, scene.basis)
    columns = [
        column
        for field in [*RowSerializer().fields, *facts]
        for column in _SPLIT_COLUMNS.get(field, [field])
    ]
    writer = csv.DictWriter(response, columns)
    writer.writeheader()
    writer.writerows(_flattened(each | facts) for each in _rows(request, scene))
    return response


def _rows(request: HttpRequest, scene: Scene) -> list[dict[str, Any]]:
    scores = filters.narrowed(scene.scores.defer("letters", "counts"), request.GET)
    return [row(score) for score in scores.iterator(500)]


def _flattened(fields: dict[str, Any]) -> dict[str, Any]:
    cells = fields | {"runs_sorted": " ".join(map(str, fields["runs_sorted"]))}
    for field, columns in _SPLIT_COLUMNS.items():
        cells |= dict(zip(columns, cells.pop(field), strict=True))
    return {k: _FORMULA.sub(r"\1'", v) if isinstance(v, str) else v for k, v in cells.items()}


def _named(scene: Scene, extension: str) -> dict[str, str]:
    board = scene.board
    judge = board.judge.name if scene.has_books else ""
    name = slugify(f"{scene.benchmark.slug} {judge} v{board.claim_set.version}")
    return saved_as(f"{name}.{extension}")


@board_page
def badge(request: HttpRequest, scene: Scene, entry_slug: str) -> HttpResponse:
    """Shows the range of possible ranks, because a single rank would look too certain."""
    scene = scene.following(entry_slug, request.GET)
    score = scene.score_or_404(entry_slug)
    board, judge = scene.board, scene.board.judge
    label = f"{_short(scene.benchmark.name)} v{board.claim_set.version}"
    if scene.has_books:
        label += " · preview" if judge.is_offline else f" · {_short(judge.name)}"
    label += " · no rulings" * scene.omits_rulings
    ranks = "–".join(map(str, sorted(set(score.rank_range))))
    value = f"{percent(score.mean_recall)}% · rank {ranks} of {scene.board.entry_count}"
    left, right = (round(6 * width_of(text)) + 14 for text in (label, value))
    context = {"label": label, "value": value, "left": left, "right": right}
    return render(request, "leaderboard/badge.svg", context, content_type="image/svg+xml")


def _short(name: str) -> str:
    return short_names([_NOT_XML.sub(" ", name)])[0]
