from typing import Any

from django import template

from leaderboard.models import Board, Entry, RecordChange

register = template.Library()

_MOST_SHOWN = 10


@register.inclusion_tag("parts/record_changes.html")
def record_changes_on(board: Board) -> dict[str, Any]:
    """The latest changes to the records of published entries under this board's judge."""
    benchmark = board.claim_set.benchmark
    changes = RecordChange.objects.filter(
        entry__benchmark=benchmark,
        entry__state=Entry.State.PUBLISHED,
        judge_name=board.judge.name,
        was_public=True,
    )
    latest = changes.select_related("entry").defer("earlier_cells").order_by("-pk")[:_MOST_SHOWN]
    shown = latest if board.judge.is_imported else []
    return {"changes": shown, "benchmark": benchmark, "named": True, "board": board}
