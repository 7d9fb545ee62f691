"""Reading an entry's checked statements, and storing what they show."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from judging import benchmarks
from judging.core.redacting import redacted
from judging.models import Benchmark
from judging.models.statements import PrecisionSetup, Statement, StatementLabel
from leaderboard.core.precision.checks import Check, CheckedBook, totals_of
from leaderboard.models import Entry, Run


def checked_books(
    setup: PrecisionSetup, entry: Entry, *, with_sources: bool = False
) -> list[CheckedBook]:
    """One for each run. Only `with_sources` do they have the quotes and the reasoning."""
    books = {book.pk: book for book in entry.books}
    statements = setup.statements.filter(book__in=books)
    labels: dict[int, list[StatementLabel]] = defaultdict(list)
    for label in StatementLabel.objects.standing().filter(statement__in=statements):
        labels[label.statement_id].append(label)
    checked = {pk: CheckedBook() for pk in books}
    for each in statements.defer("text", "heading", "before", "after").order_by("position"):
        by, verdict = _checker(each), each.final_value or None
        fields = {"id": each.pk, "start": each.start, "end": each.end, "verdict": verdict, "by": by}
        grounds = {"quotes": each.quotes, "reasoning": each.justification}
        if by not in (None, "judge") and (
            given := _deciding(labels[each.pk], is_ruling=by == "ruling")
        ):
            grounds = {"quotes": given.quotes, "reasoning": given.reason}
            fields["after_unsealing"] = given.is_ruling and given.after_unsealing
            fields["on_own_books"] = given.on_own_books
        if by and with_sources and books[each.book_id].is_servable:
            fields |= redacted(grounds, entry.benchmark.canary)
        checked[each.book_id].statements = each.drawn_from
        checked[each.book_id].drawn.append(Check.model_validate(fields))
    return list(checked.values())


def _checker(statement: Statement) -> str | None:
    if not statement.final_value:
        return None
    if statement.ruled_value:
        return "ruling"
    if statement.setup.judge_id:
        return "judge"
    return "model-labelled" if statement.is_model_labelled else "reviewer"


def _deciding(standing: list[StatementLabel], *, is_ruling: bool) -> StatementLabel | None:
    """The latest of its kind. A person's wins over a model's."""
    kind = (label for label in reversed(standing) if label.is_ruling == is_ruling)
    return min(kind, key=lambda label: label.is_model_labelled, default=None)


def compute(setup: PrecisionSetup | None, entry: Entry) -> dict[str, Any] | None:
    """What `Entry.precision` should be."""
    return totals_of(checked_books(setup, entry)) if setup else None


def store(benchmark: Benchmark, entries: QuerySet[Entry]) -> None:
    """Call under the benchmark's lock."""
    setup = PrecisionSetup.current(benchmark)
    drawn = Statement.objects.filter(setup=setup, book__run__entry=OuterRef("pk"))
    for entry in entries.filter(Q(precision__isnull=False) | Exists(drawn)):
        if (totals := compute(setup, entry)) != entry.precision:
            entry.precision = totals
            entry.save(update_fields=["precision"])
    benchmarks.touch(benchmark)


def on_statements_changed(*, benchmark: Benchmark, book_ids: Iterable[int], **_: Any) -> None:
    runs = Run.objects.filter(book__in=book_ids)
    store(benchmark, benchmark.entries.filter(pk__in=runs.values("entry")))
