import re
from typing import Any

from django import template

from leaderboard.access import Viewer
from leaderboard.models import Entry
from leaderboard.workflow import reinstate
from portal.submissions.forms import ResultsForm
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


@register.simple_tag(takes_context=True)
def with_labels(context: template.Context, message: str) -> str:
    """A message names a command's flag. On a page, name the form's field for it instead."""
    # A submission's page keeps the warnings of the submit page, but not its form.
    fields = ResultsForm.base_fields | getattr(context.get("form"), "fields", {})

    def label(flag: re.Match[str]) -> str:
        field = fields.get(flag[1].replace("-", "_"))
        if field is None:
            return flag[0]
        if choice := dict(getattr(field, "choices", ())).get(flag[3]) if flag[3] else "":
            return f"“{choice}”"
        return f"“{field.label}”{flag[2] or ''}"

    return re.sub(r"(?<![\w-])--([a-z-]+)( (\w+))?", label, message)
