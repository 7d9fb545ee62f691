from typing import Any

from django import template
from django.http import HttpRequest

from judging.models.statements import PrecisionSetup
from leaderboard.access import Viewer
from leaderboard.core.precision.summary import FEWEST_CHECKED
from leaderboard.display.precision import false_statements
from leaderboard.models import Entry

register = template.Library()


@register.simple_tag
def precision_of(request: HttpRequest, entry: Entry) -> dict[str, Any]:
    """Empty if no statements were drawn, or if this viewer may not see the entry's scores."""
    viewer = Viewer(getattr(request, "user", None))
    is_shown = entry.precision and viewer.sight(entry).scores
    setup = PrecisionSetup.current(entry.benchmark_id) if is_shown else None
    if setup is None:
        return {}
    return {
        "setup": setup,
        "totals": entry.precision,
        "fewest": FEWEST_CHECKED,
        "false": false_statements(viewer, entry),
        "sees_books": viewer.sight(entry).contents,
        "sees_sources": viewer.sees_sources(setup),
    }
