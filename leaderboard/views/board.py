"""The board itself, and the list of benchmarks."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Min, Q, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.boards import RANK_ORDER, by_precedence, first_boards
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.caching import public_page
from leaderboard.display.costs import cost_columns, with_runs
from leaderboard.display.entry_badges import SELF_REPORTED, Mark, marks_of
from leaderboard.display.filters import FILTERS, is_filtered, narrowed
from leaderboard.display.names import SELF_REPORTED_END, named, pass_heading, words_for
from leaderboard.display.precision import who_checked
from leaderboard.display.responses import page_of
from leaderboard.display.shortening import MOST_NAMED, shown_strata
from leaderboard.models import Board, Entry, Score
from leaderboard.models.boards import BULKY
from leaderboard.plots import spreads
from leaderboard.plots.drawing import series_of
from leaderboard.views.choosing import USUAL_CHOICE

PAGE_SIZE = 50
_LEADERS = 3
_MOST_OPTIONS = 200


@dataclass(frozen=True)
class Row:
    score: Score
    url: str
    marks: list[Mark]
    # What follows the system in the entry's name, and whether other rows have that system too.
    name_end: str = ""
    shares_system: bool = False
    details: str = ""


@public_page
def home(request: HttpRequest) -> HttpResponse:
    viewer = Viewer(request.user)
    page = page_of(request, list(viewer.benchmarks()), PAGE_SIZE)
    benchmarks = list(page)
    boards = first_boards(benchmarks)
    listed = Score.objects.filter(
        board__in=boards.values(), basis=Score.Basis.REVIEWED, is_listed=True, ahead__lt=_LEADERS
    ).defer(*BULKY)
    placed = listed.annotate(place=Window(RowNumber(), F("board"), order_by=RANK_ORDER))
    leaders = defaultdict(list)
    for score in (
        placed.filter(place__lte=_LEADERS).select_related("entry", "board").order_by("place")
    ):
        leaders[score.board_id].append(score)
    cards = [
        {
            "benchmark": benchmark,
            "words": words_for(benchmark),
            "board": (first := boards.get(benchmark.pk)),
            "query": _suffix(viewer, benchmark, first),
            "leaders": leaders[first.pk] if first else [],
        }
        for benchmark in benchmarks
    ]
    return render(request, "leaderboard/home.html", {"cards": cards, "page": page})


def _suffix(viewer: Viewer, benchmark: Benchmark, board: Board | None) -> str:
    return Scene(viewer, benchmark, [board], board, Score.Basis.REVIEWED).suffix if board else ""


@board_page
def board(request: HttpRequest, scene: Scene) -> HttpResponse:
    matching = narrowed(scene.scores.defer("letters", "shares"), request.GET)
    page = page_of(request, with_runs(matching, scene.benchmark), PAGE_SIZE)
    scores = list(page)
    return scene.render(
        request,
        "board",
        "board",
        page=page,
        **_table(scene, scores, request.GET.get("sort", "").removeprefix("-")),
        maintains=scene.viewer.maintains(scene.benchmark),
        summary=_summary(scene),
        claim_count=len(scene.board.claim_set.tags),
        cluster_count=scores[0].tally.units if scores else None,
        filters=_filters(scene, request),
        is_filtered=is_filtered(request.GET),
        absent=_absent(scene),
        **_figures(scene, scores[:USUAL_CHOICE]),
    )


def _table(scene: Scene, scores: list[Score], sort: str) -> dict[str, Any]:
    """The rows, without the marks that all of them have, and the columns that they fill."""
    judge, has_books = scene.board.judge, scene.has_books
    marks = [marks_of(s.entry, judge, s.continued, has_books=has_books) for s in scores]
    uses = Counter(mark for own in marks for mark in own)
    common = [mark for mark in uses if uses[mark] == len(scores) > 1 and mark != SELF_REPORTED]
    systems = Counter(score.entry.system_name for score in scores)
    efforts = {score.entry.effort for score in scores}
    has_one_effort = len(efforts) == 1 < len(scores)

    def row(score: Score, name: str, own: list[Mark]) -> Row:
        entry = score.entry
        effort = f"{entry.effort} effort" if entry.effort and not has_one_effort else ""
        name = name.removesuffix(SELF_REPORTED_END * entry.is_self_reported)  # the row has a tag
        name_end = name.removeprefix(entry.system_name).removeprefix(" · ")
        details = {entry.version: entry.version and f"version {entry.version}", effort: effort}
        unsaid = (text for part, text in details.items() if part not in name_end.split(" · "))
        return Row(
            score,
            scene.url("entry", entry.slug),
            [mark for mark in own if mark not in common],
            name_end,
            shares_system=systems[entry.system_name] > 1,
            details=" · ".join(filter(None, unsaid)),
        )

    return {
        "rows": [row(*pair, own) for pair, own in zip(named(scores), marks, strict=True)],
        "marks": [mark for mark in uses if mark not in common],
        "common_marks": common,
        "common_effort": efforts.pop() if has_one_effort else "",
        "board_pass": pass_heading(scores),
        "has_models": any(score.entry.model for score in scores),
        "has_traps": sort == "trap_rate" or any(s.trap_rate is not None for s in scores),
        "has_runs": any(len(score.run_recalls) > 1 for score in scores),
        "has_both": any(score.unranked for score in scores),
        "who_checked": who_checked(scores),
        **cost_columns(scores),
        **({"has_costs": True} if sort == "cost" else {}),
    }


def _summary(scene: Scene) -> dict[str, int]:
    return scene.scores.aggregate(
        contenders=Count("pk", filter=Q(better=0)),
        ruled=Count("pk", filter=Q(raised__gt=0) | Q(lowered__gt=0)),
        costed=Count("entry__total_cost"),
    )


def _filters(scene: Scene, request: HttpRequest) -> list[dict[str, Any]]:
    """Each filter with the values on this board, where there is a choice to make.

    Of very many values, those of the best entries are offered. Searching finds any model.
    """
    groups = scene.scores.values_list(*FILTERS.values()).annotate(best=Min("ahead"))
    found = list(groups.order_by("best", *FILTERS.values()))
    filters = []
    for column, key in enumerate(FILTERS):
        values = set(list(dict.fromkeys(row[column] for row in found))[:_MOST_OPTIONS])
        chosen = request.GET.get(key, "")
        titles = dict(Entry.Track.choices) if key == "track" else {}
        if len(values) > 1 or chosen:
            ordered = sorted((values | {chosen}) - {""}, key=str.casefold)
            options = [(value, titles.get(value, value)) for value in ordered]
            title = "Prompt" if key == "track" else key.capitalize()
            filters.append({"key": key, "title": title, "options": options, "chosen": chosen})
    return filters


def _absent(scene: Scene) -> list[dict[str, Any]]:
    """The published entries that are not on this board, each under the first board that has it."""
    if scene.board.entry_count == scene.published_count:
        return []
    elsewhere = Score.objects.filter(basis=scene.basis, is_listed=True)
    elsewhere = elsewhere.exclude(entry__in=scene.scores.values("entry_id"))
    groups = []
    for other in dict.fromkeys([*by_precedence(scene.boards), *scene.boards]):
        scores = elsewhere.filter(board=other)
        if count := scores.count():
            there = scene.on(other).afresh
            best = scores.select_related("entry").defer(*BULKY).order_by(*RANK_ORDER)
            links = [(n, there.url("entry", s.entry.slug)) for s, n in named(best[:MOST_NAMED])]
            groups.append({"scene": there, "links": links, "count": count})
            elsewhere = elsewhere.exclude(entry__in=there.scores.values("entry_id"))
    return groups


def _figures(scene: Scene, scores: list[Score]) -> dict[str, Any]:
    series, words = series_of(scores), words_for(scene.benchmark)
    dimensions = shown_strata(scene.board.claim_set, scores, scene.viewer)
    shown = next((dimension for dimension in dimensions if dimension.groups), None)
    repeated = [each for each in series if len(each.score.run_recalls) > 1]
    return {
        "series": series,
        "plots_url": scene.url("plots", entry=[score.entry.slug for score in scores]),
        "dimensions": dimensions,
        "stratum": shown and (shown, spreads.by_stratum(shown, series, words)),
        "repeated": repeated,
        "run_pass": pass_heading(scores),
        "run_figure": repeated and spreads.run_variance(repeated, words),
    }
