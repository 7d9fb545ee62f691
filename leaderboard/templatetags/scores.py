"""Parts of the pages that show scores. They need css/board.css."""

from typing import Any

from django import template
from django.template import RequestContext
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from judging.core.verdicts import Outcome
from leaderboard.access import Viewer
from leaderboard.core.markdown.highlighting import anchor
from leaderboard.core.stats.scoring import percent
from leaderboard.display import board_menu
from leaderboard.display.board_context import Scene
from leaderboard.display.cells import Cell
from leaderboard.display.costs import costs_of
from leaderboard.display.names import full_name, named, words_for
from leaderboard.display.shortening import shown_strata
from leaderboard.models import Score
from leaderboard.models.boards import GradedCell
from leaderboard.scores import strata

register = template.Library()
register.filter(full_name)
register.filter(named)
register.filter(costs_of)


@register.inclusion_tag("leaderboard/parts/score_figures.html")
def score_figures(score: Score, viewer: Viewer) -> dict[str, Any]:
    """A score's claim interval, run spread and judge noise, and its recall in each stratum."""
    claim_set = score.board.claim_set
    return {
        "score": score,
        "runs": len(score.run_recalls),
        "words": words_for(claim_set.benchmark),
        "dimensions": shown_strata(claim_set, [score], viewer),
        "small_group": strata.SMALL_GROUP,
    }


@register.simple_tag
def link(scene: Scene, route: str, *arguments: object, **query: object) -> str:
    """The URL of another page with the same judge, version and basis."""
    return scene.url(route, *map(str, arguments), **query)


@register.simple_tag(takes_context=True)
def menu_of_boards(context: RequestContext) -> list[board_menu.Version]:
    """A page that exists on only some boards lists them in its context, as `on_boards`."""
    scene = context["scene"]
    return board_menu.versions(context["request"], scene, context.get("on_boards") or scene.boards)


@register.filter
def first_passage(cell: Cell | None) -> str:
    """The end of a link that opens a book at the first passage quoted for this cell."""
    return f"#{anchor(cell.spans[0])}" if cell and cell.spans else ""


@register.simple_tag(takes_context=True)
def page_url(context: RequestContext, number: int, parameter: str, anchor: str) -> str:
    query = context["request"].GET.copy()
    query[parameter or "page"] = number
    return f"?{query.urlencode()}#{anchor}".removesuffix("#")


@register.simple_tag
def outcome_dots(outcomes: list[Outcome | GradedCell], scene: Scene) -> SafeString:
    """A symbol or a score for each run. A matrix has thousands, too many for a template each."""
    names, symbols = [], []
    for each in outcomes:
        outcome = each.outcome if isinstance(each, GradedCell) else each
        passed = "passed" if outcome == Outcome.CORRECT else "failed"
        if isinstance(each, GradedCell):
            score = f"{percent(each.share):g}"
            names.append(f"{score} ({passed})" if scene.benchmark.has_pass_mark else score)
            symbols.append(("graded", outcome, score))
        else:
            names.append(outcome.value if scene.has_books else passed)
            symbols.append(("outcome", outcome, ""))
    dots = format_html_join("", '<i class="{} {}">{}</i>', symbols)
    markup = '<span class="dots" role="img" aria-label="{0}" title="{0}">{1}</span>'
    return format_html(markup, ", ".join(names), dots)


@register.inclusion_tag("leaderboard/parts/sorting.html", takes_context=True)
def sorting(context: RequestContext, first: str, title: str, classes: str = "") -> dict[str, Any]:
    """A column's heading, which sorts by `first`, such as `-date`, and then the other way."""
    return {"title": title, "classes": classes} | sort_by(context, first)


@register.simple_tag(takes_context=True)
def sort_by(context: RequestContext, first: str) -> dict[str, Any]:
    """The `sort` for a heading's link, and the `direction` if the rows are in its order now."""
    current = context["request"].GET.get("sort") or "rank"
    turned = first.removeprefix("-") if first.startswith("-") else f"-{first}"
    direction = "descending" if current.startswith("-") else "ascending"
    return {
        "sort": turned if current == first else first,
        "direction": direction if current in (first, turned) else "",
    }


@register.filter
def zipped(first: list[Any], second: list[Any]) -> list[tuple[Any, Any]]:
    return list(zip(first, second, strict=True))
