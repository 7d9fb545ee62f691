from typing import Any

from django import template
from django.http import HttpRequest

from judging.models.statements import PrecisionSetup
from leaderboard.access import Viewer
from leaderboard.core.precision.summary import FEWEST_CHECKED
from leaderboard.display.precision import false_statements
from leaderboard.models import Entry
from leaderboard.precision.figures import checked_books

register = template.Library()


@register.simple_tag
def precision_of(request: HttpRequest, entry: Entry) -> dict[str, Any]:
    """Empty if no statements were drawn, or if this viewer may not see the entry's scores."""
    viewer = Viewer(getattr(request, "user", None))
    sight = viewer.sight(entry)
    is_shown = entry.precision and sight.scores
    setup = PrecisionSetup.current(entry.benchmark_id) if is_shown else None
    if setup is None:
        return {}
    checks = [check for book in checked_books(setup, entry) for check in book.drawn]
    return {
        "after_unsealing": sum(check.after_unsealing for check in checks),
        # While it is blind, this would reveal the team.
        "on_own_books": sight.identity and sum(check.on_own_books for check in checks),
        "setup": setup,
        "totals": entry.precision,
        "fewest": FEWEST_CHECKED,
        "false": false_statements(viewer, entry),
        "sees_books": sight.contents,
        "sees_sources": viewer.sees_sources(setup),
    }
