"""A board as a file, and an entry's badge."""

import csv
import re
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.text import slugify

from leaderboard.core.stats.scoring import percent
from leaderboard.core.tables.write import FOR_EXCEL, no_formula
from leaderboard.display import filters, human_recall, precision
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.names import SELF_REPORTED_END
from leaderboard.display.responses import saved_as
from leaderboard.display.rows import RowSerializer, board_facts, row
from leaderboard.display.short_names import short_names, width_of
from leaderboard.display.table_downloads import as_file
from leaderboard.views.embed import plain_board

# Programs may read the columns of 1.0.0 by position, so later ones come after these.
_FIRST_FIELDS = (
    *("slug", "system_name", "version", "model", "effort", "environment_mode", "track", "rank"),
    *("rank_range", "runs_sorted", "mean_recall", "ci95", "pass_all", "pass_any"),
    *("contradictions", "raised", "lowered", "evidence_coverage", "trap_rate", "total_cost"),
    *("date", "benchmark", "judge", "claim_set_version", "claim_set_digest", "scores"),
)
_SPLIT_COLUMNS: dict[str, tuple[str, ...]] = {
    "rank_range": ("rank_best", "rank_worst"),
    "ci95": ("ci95_low", "ci95_high"),
    "mean_score_ci95": ("mean_score_ci95_low", "mean_score_ci95_high"),
    "human_recall": human_recall.CSV_COLUMNS,
    "precision": precision.CSV_COLUMNS,
}
_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


@board_page
def board_json(request: HttpRequest, scene: Scene) -> HttpResponse:
    document = board_facts(scene.board, scene.basis) | {"results": _rows(request, scene)}
    return JsonResponse(document, json_dumps_params={"indent": 1}, headers=_named(scene, "json"))


@board_page
def board_csv(request: HttpRequest, scene: Scene) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers=_named(scene, "csv"))
    if request.GET.get("for") == "excel":  # programs that read this file do not expect the mark
        response.write(FOR_EXCEL)
    facts = board_facts(scene.board, scene.basis)
    fields = dict.fromkeys([*_FIRST_FIELDS, *RowSerializer().fields, *facts])
    columns = [column for field in fields for column in _SPLIT_COLUMNS.get(field, [field])]
    writer = csv.DictWriter(response, columns)
    writer.writeheader()
    writer.writerows(_flattened(each | facts) for each in _rows(request, scene))
    return response


def _rows(request: HttpRequest, scene: Scene) -> list[dict[str, Any]]:
    scores = filters.narrowed(scene.rows, request.GET)
    return [row(score) for score in scores.iterator(500)]


def _flattened(fields: dict[str, Any]) -> dict[str, Any]:
    cells = fields | {"runs_sorted": " ".join(map(str, fields["runs_sorted"]))}
    cells["human_recall"] = human_recall.for_csv(cells["human_recall"])
    cells["precision"] = precision.for_csv(cells["precision"])
    cells["precision_checked_by"] = " ".join(cells["precision_checked_by"] or ())
    for field, columns in _SPLIT_COLUMNS.items():
        cells |= dict(zip(columns, cells.pop(field) or (None, None), strict=True))
    return {k: no_formula(v) if isinstance(v, str) else v for k, v in cells.items()}


@board_page
def board_table(request: HttpRequest, scene: Scene, extension: str) -> HttpResponse:
    html = render_to_string("leaderboard/parts/plain_board.html", plain_board(request, scene))
    source = request.build_absolute_uri(scene.url("board"))
    return as_file(html, extension, _name(scene), source)


def _name(scene: Scene) -> str:
    judge = scene.board.judge.name if scene.has_books else ""
    return slugify(f"{scene.benchmark.slug} {judge} v{scene.board.claim_set.version}")


def _named(scene: Scene, extension: str) -> dict[str, str]:
    return saved_as(f"{_name(scene)}.{extension}")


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
    mean = percent(score.mean_recall)
    value = f"mean score {mean}%" if score.by_score else f"{mean}%"
    value += f" · rank {ranks} of {scene.board.entry_count}"
    value += SELF_REPORTED_END * score.entry.is_self_reported
    left, right = (round(6 * width_of(text)) + 14 for text in (label, value))
    context = {"label": label, "value": value, "left": left, "right": right}
    return render(request, "leaderboard/badge.svg", context, content_type="image/svg+xml")


def _short(name: str) -> str:
    return short_names([_NOT_XML.sub(" ", name)])[0]
