from typing import Any

from django import template

from leaderboard.access import Viewer
from leaderboard.models import Entry
from leaderboard.workflow import reinstate
from portal.submissions.progress import MAX_REASON

register = template.Library()


@register.inclusion_tag("submissions/maintainer_actions.html", takes_context=True)
def maintainer_actions(context: template.Context, entry: Entry) -> dict[str, Any]:
    """A maintainer's ways to correct and reinstate a submission. Others see nothing."""
    viewer = Viewer(context["user"])
    if not viewer.maintains(entry.benchmark):
        return {}
    return {
        "entry": entry,
        "may_correct": viewer.sight(entry).identity and not entry.deleted_at,
        "obstacle": reinstate.obstacle(entry),
        "max_reason": MAX_REASON,
    }
