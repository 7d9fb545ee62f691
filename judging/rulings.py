"""Appending rulings. Who may rule is decided by the caller."""

from django.db import transaction

from judging import audit, benchmarks
from judging.core.errors import Conflict
from judging.core.verdicts import Outcome
from judging.models import Ruling, Verdict
from judging.signals import verdicts_changed


@transaction.atomic
def append_ruling(
    verdict: Verdict,
    value: Outcome,
    reason: str,
    *,
    reviewer: audit.Actor,
    rulings_seen: int,
    after_unsealing: bool = False,
    on_own_books: bool = False,
) -> Ruling:
    """Rule on a cell and rescore. `rulings_seen` is how many rulings the reviewer's page showed."""
    benchmark = verdict.claim.benchmark
    reason = audit.public_reason(reason, "A ruling", benchmark)
    benchmarks.lock(benchmark)
    verdict.refresh_from_db(fields=["value", "is_unanswered"])
    if verdict.is_pending:
        raise Conflict("The judge has not finished this cell.")
    if verdict.rulings.count() != rulings_seen:
        raise Conflict("Someone else has just ruled on this cell. Read that ruling, then decide.")
    ruling = Ruling.objects.create(
        verdict=verdict,
        sequence=rulings_seen + 1,
        value=value,
        reason=reason,
        reviewer_id=reviewer.pk if reviewer else None,
        after_unsealing=after_unsealing,
        on_own_books=on_own_books,
    )
    previous, verdict.ruled_value = verdict.final_value, value
    verdict.save(update_fields=["ruled_value"])
    audit.record(
        "cell.ruled",
        verdict,
        benchmark=benchmark,
        actor=reviewer,
        reason=ruling.reason,
        label=verdict.book.label,
        claim=verdict.claim.code,
        previous=previous,
        value=value,
    )
    verdicts_changed.send(Ruling, book_ids=[verdict.book_id], judge=verdict.judge)
    return ruling
