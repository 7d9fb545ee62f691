from typing import Any

from django import template
from django.http import HttpRequest

from leaderboard.access import Viewer
from leaderboard.models import Entry
from portal.review import appeals

register = template.Library()


@register.simple_tag
def appeals_of(entry: Entry, request: HttpRequest) -> dict[str, Any] | None:
    """What the team's panel shows; None for anyone else, and on a sealed benchmark."""
    if entry.benchmark.is_sealed or not Viewer(request.user).owns(entry):
        return None
    related = ("ruling", "verdict__claim", "verdict__book__run")
    of_statements = ("statement_ruling", "statement__setup", "statement__book__run")
    filed = list(entry.appeals.select_related(*related, *of_statements))
    # Until the submission uses quota, even "there is a miss" would give a verdict away for free.
    is_open = entry.uses_quota and not appeals.obstacle(entry)
    has_statements = is_open and appeals.false_statements(entry).exists()
    may_appeal = has_statements or (is_open and appeals.appealable(entry).exists())
    if not (filed or may_appeal):
        return None
    return {
        "filed": filed,
        "may_appeal": may_appeal,
        "has_statements": has_statements,
        "left": appeals.appeals_left(entry),
    }


@register.simple_tag
def statement_links(entry: Entry, request: HttpRequest) -> dict[str, Any]:
    """What precision/statement_links.html offers this viewer beside the entry's statements."""
    viewer = Viewer(request.user)
    links: dict[str, Any] = {"entry_id": entry.pk, "reviews": viewer.reviews(entry.benchmark)}
    if viewer.owns(entry) and not entry.benchmark.is_sealed:
        links["appealed"] = set(entry.appeals.values_list("statement", flat=True))
        if not appeals.obstacle(entry):
            links["appealable"] = set(appeals.false_statements(entry).values_list("pk", flat=True))
    return links
