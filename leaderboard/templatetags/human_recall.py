from typing import Any

from django import template

from judging.core.humanize import listed
from leaderboard.display.human_recall import Checked, totals_of
from leaderboard.display.names import named
from leaderboard.models import HumanRecall, Score
from leaderboard.plots.drawing import MOST_SERIES
from leaderboard.plots.human_recall import beside_the_judge
from leaderboard.views.board import Row

register = template.Library()
register.filter("human_recall", totals_of)


@register.filter
def has_human_recall(rows: list[Row]) -> bool:
    return any(totals_of(row.score) for row in rows)


@register.simple_tag
def human_recall_of_rows(rows: list[Row]) -> dict[str, Any]:
    names = named(row.score for row in rows)
    checked = [
        Checked(score, name, totals) for score, name in names if (totals := totals_of(score))
    ]
    leans = {lean: [c.name for c in checked if c.lean == lean] for lean in ("generous", "strict")}
    changed = [each.name for each in checked if each.totals["changed"]]
    return {
        "checked": checked,
        "leans": {lean: listed(found) for lean, found in leans.items() if found},
        "changed": listed(changed) if changed else "",
        "figure": beside_the_judge(checked[:MOST_SERIES]),
        "most_drawn": MOST_SERIES,
        "is_approximate": any(each.totals["approximate"] for each in checked),
    }


@register.simple_tag
def human_recall_of_entry(score: Score) -> dict[str, Any]:
    """Empty if no sample of the entry was ever drawn."""
    stored = HumanRecall.objects.filter(entry=score.entry_id, claim_set=score.board.claim_set_id)
    found: dict[str, Any] = dict(stored.values("totals", "groups", "rounds").first() or {})
    if found.get("totals"):
        found["checked"] = Checked(score, "", found["totals"])
    return found
