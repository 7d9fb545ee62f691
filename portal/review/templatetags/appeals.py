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
    filed = list(entry.appeals.select_related(*related))
    # Until the submission uses quota, even "there is a miss" would give a verdict away for free.
    is_open = entry.uses_quota and not appeals.obstacle(entry)
    may_appeal = is_open and appeals.appealable(entry).exists()
    if not (filed or may_appeal):
        return None
    return {"filed": filed, "may_appeal": may_appeal, "left": appeals.appeals_left(entry)}
