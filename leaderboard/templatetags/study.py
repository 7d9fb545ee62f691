"""Figures and links on the judge study's pages."""

from collections.abc import Sequence

from django import template
from django.urls import reverse

from leaderboard.display.parameters import with_query
from leaderboard.judge_study.study import RatedCell
from leaderboard.templatetags.figures import ABSENT

register = template.Library()


@register.filter
def kappa(value: float | None, sign: str = "") -> str:
    return ABSENT if value is None else f"{value:{sign}z.3f}".replace("-", "−")


@register.filter
def kappa_span(ends: tuple[float, float]) -> str:
    return " to ".join(map(kappa, ends))


@register.filter
def occurrences(votes: Sequence[str], value: str) -> int:
    return votes.count(value)


@register.simple_tag(takes_context=True)
def cells_url(context: template.Context, **query: str) -> str:
    return _link(context, "study_cells", [], query)


@register.simple_tag(takes_context=True)
def cell_url(context: template.Context, cell: RatedCell, judge: str = "") -> str:
    return _link(context, "study_cell", [cell.run.book.label, cell.claim.code], {"of": judge})


def _link(context: template.Context, route: str, parts: list[str], query: dict[str, str]) -> str:
    """It keeps the reader's choice to see cells that they could still rate."""
    query = query | {"unhide": context["request"].GET.get("unhide", "")}
    path = reverse(route, args=[context["benchmark"].slug, *parts])
    return with_query(path, {name: value for name, value in query.items() if value})
