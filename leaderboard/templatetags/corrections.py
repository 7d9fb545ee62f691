from typing import Any

from django import template

from leaderboard.access import Viewer
from leaderboard.display.corrections import private_corrections, public_corrections
from leaderboard.models import Entry

register = template.Library()


@register.inclusion_tag("parts/corrections.html")
def corrections_of(entry: Entry, reader: Any = None) -> dict[str, Any]:
    """The public corrections; with `reader`, a user, all that this user may see."""
    sees_all = reader is not None and Viewer(reader).sight(entry).private
    return {"corrections": (private_corrections if sees_all else public_corrections)(entry)}


@register.filter
def may_correct(viewer: Viewer, entry: Entry) -> bool:
    return viewer.maintains(entry.benchmark)


@register.filter
def key_in_words(key: str) -> str:
    return key.replace("_", " ").capitalize()


@register.filter
def value_in_words(value: str | list[float | None]) -> str:
    if isinstance(value, list):
        value = ", ".join("unknown" if v is None else str(v).removesuffix(".0") for v in value)
    return f"“{value}”" if value else "blank"
