"""Which lines are opened, and to whom. All others are given only as their hashes."""

from collections.abc import Container, Iterable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from judging.models import Benchmark
from leaderboard.core.ledger.lines import Line
from leaderboard.core.ledger.receipts import sign_receipt
from leaderboard.ledger import record
from leaderboard.ledger.site_keys import site_keys
from leaderboard.models import Entry, LedgerLine


def once_published(benchmark: Benchmark) -> QuerySet[Entry]:
    """Their lines stay open after a withdrawal, or nobody could see what was removed."""
    return benchmark.entries.exclude(published_at=None)


def public_lines(
    rows: Iterable[LedgerLine], published: Container[UUID], *, sees_claims: bool
) -> list[Line]:
    """For anyone who sees the benchmark. `published` has the ids of `once_published` entries."""

    def is_public(row: LedgerLine) -> bool:
        is_sealed = bool(row.mark) and not sees_claims  # only votes and rulings have a mark
        return row.entry_id in published and not (row.is_private or is_sealed)

    return [row.as_line(is_open=row.entry_id is None or is_public(row)) for row in rows]


def receipt(benchmark: Benchmark, entry_id: UUID) -> dict[str, Any]:
    """For the team of a registration or a submission. Both have the same id."""
    record.start(benchmark)
    last = benchmark.ledger_lines.latest("number")
    entry = benchmark.entries.filter(pk=entry_id).first()
    is_published = bool(entry and entry.published_at)
    # Until a submission uses quota, even a digest of its votes would be a free result.
    sees_votes = bool(entry and entry.uses_quota) and not benchmark.is_sealed
    lines = [
        row.as_line(is_open=sees_votes or not row.mark)
        for row in benchmark.ledger_lines.filter(entry_id=entry_id, number__lte=last.number)
        if sees_votes or is_published or not row.mark
    ]
    head = last.as_line(is_open=False)
    signed = sign_receipt(benchmark.slug, head, lines, site_keys(), timezone.now())
    return signed.model_dump(mode="json")
