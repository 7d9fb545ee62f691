import json
from typing import Any

from django import template

from leaderboard.access import Viewer
from leaderboard.models import Entry
from portal.submissions.experiments import own_work, private_metadata

register = template.Library()
register.filter(private_metadata.tags_of)


@register.inclusion_tag("experiments/private_panel.html", takes_context=True)
def private_panel(context: template.Context, entry: Entry) -> dict[str, Any]:
    """Tags, private metadata and the baseline button, on the team's own page for its work."""
    viewer = Viewer(context["user"])
    if not viewer.owns(entry) or entry.deleted_at:
        return {}
    tags, others = private_metadata.described(entry).values()
    return {
        "entry": entry,
        "tags": tags,
        "others": [
            (key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
            for key, value in others.items()
        ],
        "is_baseline": entry.pk in own_work.baseline_ids(viewer),
    }
