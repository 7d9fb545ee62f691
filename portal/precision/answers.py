"""A reviewer's answer on a statement: a blind label, or a ruling, which also answers an appeal."""

from typing import Any

from django.db import transaction

from judging import audit, benchmarks
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import storable
from judging.core.source_packs.quote_check import is_long_enough, squeezed
from judging.models.statements import Statement, StatementLabel, StatementLabelQuerySet, Truth
from judging.statements import labels, sources
from leaderboard.access import Viewer
from leaderboard.models import Entry
from portal.review import appeals, ruling
from portal.review.models import Appeal

NEED_A_QUOTE = (Truth.SUPPORTED, Truth.FALSE)


def label(statement: Statement, by: Viewer, value: str, quote: str = "", reason: str = "") -> None:
    """A `value` of "" removes the reviewer's label."""
    setup = statement.setup
    by.require_reviewer(setup.benchmark)
    reason = reason and audit.public_reason(reason, "A check", setup.benchmark)
    quotes = _quotes(statement, value, quote)
    with transaction.atomic():
        labels.add(statement, value, quotes=quotes, reason=reason, **_marks(statement, by))
        # Neither the value nor the book is logged: other reviewers read the log.
        action = "statement.checked" if value else "statement.check_removed"
        audit.record(action, setup, benchmark=setup.benchmark, actor=by.user)


def rule(
    statement: Statement,
    by: Viewer,
    value: str,
    quote: str,
    reason: str,
    *,
    rulings_seen: int,
    appeal_seen: bool = False,
    appeal_version: int | None = None,
    shares_reason: bool = False,
) -> None:
    """A `value` of "" removes the ruling, and an appeal that it answered is open again."""
    benchmark = statement.setup.benchmark
    by.require_reviewer(benchmark)
    reason = audit.public_reason(reason, "A ruling", benchmark)
    quotes = _quotes(statement, value, quote)
    with transaction.atomic():
        marks = _marks(statement, by)
        if statement.labels.filter(is_ruling=True).count() != rulings_seen:
            raise Conflict("Someone has just ruled on this statement. Read that, then decide.")
        filed = Appeal.objects.filter(statement=statement)
        opened = appeals.to_answer(filed, "statement", appeal_seen, appeal_version)
        told = {"label": statement.book.label, "previous": statement.final_value}
        made = labels.add(statement, value, is_ruling=True, quotes=quotes, reason=reason, **marks)
        told |= {"value": value or "ruling removed", "reason": reason}
        audit.record("statement.ruled", statement, benchmark=benchmark, actor=by.user, **told)
        if appeal := opened or filed.exclude(statement_ruling=None).first():
            appeal.statement_ruling, appeal.shares_reason = made if value else None, shares_reason
            appeal.save(update_fields=["statement_ruling", "shares_reason"])
            action = "appeal.answered" if opened else "appeal.answered_again"
            appeals.log(action, appeal, by, value=told["value"])


def own_labels(viewer: Viewer) -> StatementLabelQuerySet:
    assert viewer.user is not None
    return StatementLabel.objects.standing().filter(user=viewer.user.pk, is_ruling=False)


def _quotes(statement: Statement, value: str, typed: str) -> list[dict[str, str]]:
    """Call outside a transaction: the first search of a pack builds its index."""
    if value not in NEED_A_QUOTE:
        return []
    if not (quote := storable(typed).replace("\r\n", "\n").strip()):
        cause = f"To answer {value}, quote the sources. If they do not say, answer unknown."
    elif not is_long_enough(squeezed(quote)):
        cause = "This quote is too short to show anything. Quote a whole line or sentence."
    elif path := sources.index_of(statement.setup).find_quote(quote):
        return [{"quote": quote, "path": path}]
    else:
        cause = "This quote is not in the sources. Copy one piece of one passage, word for word."
    raise InputError(cause, place="quote")


def _marks(statement: Statement, by: Viewer) -> dict[str, Any]:
    """Lock the benchmark, check that the answer may be stored, and say who gives it."""
    benchmark = statement.setup.benchmark
    benchmarks.lock(benchmark)
    statement.refresh_from_db()
    if not statement.setup.is_current:
        raise Conflict("Precision has been turned off or set up again, so nothing was saved.")
    if not statement.book.is_servable:
        raise Conflict("This book is taken down or withheld, so nothing was saved.")
    entry = Entry.objects.get(runs__book=statement.book_id)
    if refused := ruling.refusal(entry, by):
        raise refused
    return {
        "user": by.user,
        "after_unsealing": entry.unsealed_at is not None,
        "on_own_books": entry.team_id in ruling.own_teams(by, benchmark),
    }
