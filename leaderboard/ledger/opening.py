"""Which lines are opened, and to whom. All others are given only as their hashes."""

from collections.abc import Container, Iterable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from judging.models import Benchmark
from leaderboard.core.ledger.kinds import OnBoard
from leaderboard.core.ledger.lines import Line
from leaderboard.core.ledger.receipts import sign_receipt
from leaderboard.ledger import record
from leaderboard.ledger.recorder import Recorder
from leaderboard.ledger.site_keys import site_keys
from leaderboard.models import Entry, LedgerLine


def once_published(benchmark: Benchmark) -> QuerySet[Entry]:
    """Their lines stay open after a withdrawal, or nobody could see what was removed."""
    return benchmark.entries.exclude(published_at=None)


def public_lines(
    rows: Iterable[LedgerLine],
    published: Container[UUID],
    *,
    sees_claims: bool,
    listed: Container[UUID] = (),
) -> list[Line]:
    """For anyone who sees the benchmark. `published` has the ids of `once_published` entries.

    Only the texts of `listed` entries can be checked, since nobody may test a guess at the others.
    """

    def shown(row: LedgerLine) -> Line:
        is_sealed = bool(row.mark) and not sees_claims  # only votes and rulings have a mark
        is_public = row.entry_id in published and not (row.is_private or is_sealed)
        line = row.as_line(is_open=is_public or row.entry_id is None)
        if line.opening and row.entry_id not in listed:
            line.opening = line.opening.without_texts()
        return line

    return [shown(row) for row in rows]


def receipt(benchmark: Benchmark, entry_id: UUID) -> dict[str, Any]:
    """For the team of a registration or a submission. Both have the same id."""
    record.start(benchmark)
    last = benchmark.ledger_lines.latest("number").as_line(is_open=False)
    lines = [line for line in Recorder(benchmark).lines(entry_id) if line.number <= last.number]
    entry = benchmark.entries.filter(pk=entry_id).first()
    if entry and entry.published_at:
        lines = [line.closed() if line.mark and benchmark.is_sealed else line for line in lines]
    else:
        # Even a digest of votes is a result. So only those that the team has paid quota to see.
        told = entry.judged_board if entry and not benchmark.is_sealed else None
        judge = told.judge_id if told else None
        lines = [x for x in lines if not isinstance(s := x.content, OnBoard) or s.judge == judge]
    signed = sign_receipt(benchmark.slug, last, lines, site_keys(), timezone.now())
    return signed.model_dump(mode="json")
