from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django import template

from leaderboard.models import Board, Entry, RecordChange

register = template.Library()

_MOST_SHOWN = 10


@register.simple_tag
def by_record(
    changes: Iterable[RecordChange], only_public: bool
) -> list[tuple[RecordChange, list[RecordChange]]]:
    """Each record's latest change, and its earlier ones, newest first."""
    records: dict[tuple[UUID, str], list[RecordChange]] = {}
    for change in sorted(changes, key=lambda change: change.pk, reverse=True):
        if change.was_public or not only_public:
            records.setdefault((change.entry_id, change.judge_name), []).append(change)
    return [(latest, earlier) for latest, *earlier in records.values()]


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
