from typing import Any

from django import template
from django.db.models import Count, Q
from django.http import HttpRequest

from judging.models.statements import PrecisionSetup, StatementLabel
from leaderboard.access import Viewer
from leaderboard.core.precision.summary import FEWEST_CHECKED
from leaderboard.display.precision import false_statements
from leaderboard.models import Entry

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
    rulings = StatementLabel.objects.standing().filter(
        is_ruling=True, statement__setup=setup, statement__book__run__entry=entry
    )
    # While it is blind, a ruling on a reviewer's own books would reveal the team.
    marks = ("after_unsealing", "on_own_books") if sight.identity else ()
    return {
        "rulings": rulings.aggregate(**{m: Count("pk", filter=Q(**{m: True})) for m in marks}),
        "setup": setup,
        "totals": entry.precision,
        "fewest": FEWEST_CHECKED,
        "false": false_statements(viewer, entry),
        "sees_books": sight.contents,
        "sees_sources": viewer.sees_sources(setup),
    }
