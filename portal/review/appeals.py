"""A team may appeal a limited number of missed cells and false statements."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from judging import audit, benchmarks
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import storable
from judging.core.quotes import QuoteFinder
from judging.core.verdicts import Outcome
from judging.models import FINAL_VALUE, Book, Verdict
from judging.models.statements import FINAL_TRUTH, Statement, Truth
from leaderboard.access import Viewer
from leaderboard.boards import deciding_board
from leaderboard.models import Entry
from portal.review.models import Appeal, AppealQuerySet

LONGEST_PASSAGE = 3000
LONGEST_ARGUMENT = 2000


def appeals_left(entry: Entry) -> int:
    return max(0, entry.benchmark.appeal_limit - entry.appeals.counted().count())


def obstacle(entry: Entry, verdict: Verdict | None = None, *, correcting: bool = False) -> str:
    """A message that says why the team cannot appeal (this cell, if given); "" if it can."""
    if entry.benchmark.is_sealed:
        return "You cannot appeal on a sealed benchmark, because its verdicts are secret."
    if not (entry.benchmark.appeal_limit and entry.benchmark.has_books):
        return "This benchmark does not accept appeals."
    if entry.state not in Entry.LIVE:
        return f"This submission is {entry.state}, so you cannot appeal."
    if correcting:
        return ""
    if not appeals_left(entry):
        return f"This submission has reached its limit of appeals ({entry.benchmark.appeal_limit})."
    if verdict and not appealable(entry).filter(pk=verdict.pk).exists():
        return "Only cells that are not correct under the judge in use can be appealed, once each."
    return ""


def appealable(entry: Entry) -> QuerySet[Verdict]:
    """The cells that are not correct and not yet appealed, under the judge that counts."""
    board = deciding_board(entry)
    if board is None:
        return Verdict.objects.none()
    cells = Verdict.objects.filter(
        book__in=[book for book in entry.books if book.is_servable],
        judge=board.judge_id,
        claim__listings__claim_set=board.claim_set_id,
        appeal=None,
    )
    return cells.alias(final=FINAL_VALUE).exclude(final__in=["", Outcome.CORRECT])


def false_statements(entry: Entry) -> QuerySet[Statement]:
    """Those not yet appealed. Until the submission uses quota, its team learns of none."""
    books = [book for book in entry.books if book.is_servable and entry.uses_quota]
    drawn = Statement.objects.filter(setup__is_current=True, book__in=books, appeal=None)
    return drawn.alias(final=FINAL_TRUTH).filter(final=Truth.FALSE)


def correctable(entry: Entry) -> QuerySet[Appeal]:
    """Until it is answered, an appeal can be sent again in other words, even if withdrawn."""
    books = Book.objects.servable()
    of_a_statement = Q(statement__book__in=books, statement__setup__is_current=True)
    return entry.appeals.unanswered().filter(Q(verdict__book__in=books) | of_a_statement)


@transaction.atomic
def file_appeal(
    entry: Entry,
    verdict: Verdict,
    by: Viewer,
    passage: str,
    argument: str,
    corrects: int | None = None,
) -> Appeal:
    """With `corrects`, it replaces that version of the cell's appeal, and uses no further one."""
    _lock_and_check(entry, by, verdict, corrects)
    span = QuoteFinder(verdict.book.text).locate(passage)
    if span is None:
        raise InputError(
            f"That passage is not in book {verdict.book.label}. Copy it word for word, "
            "with … where you leave something out.",
            place="passage",
        )
    return _store(entry, by, argument, span, corrects, verdict=verdict)


@transaction.atomic
def appeal_statement(
    entry: Entry, statement: Statement, by: Viewer, argument: str, corrects: int | None = None
) -> Appeal:
    _lock_and_check(entry, by, None, corrects)
    if not (corrects or false_statements(entry).filter(pk=statement.pk).exists()):
        raise Conflict("Only statements that count as false can be appealed, once each.")
    span = (statement.start, statement.end)
    return _store(entry, by, argument, span, corrects, statement=statement)


def _lock_and_check(
    entry: Entry, by: Viewer, verdict: Verdict | None, corrects: int | None
) -> None:
    by.require_owner(entry)
    benchmarks.lock(entry.benchmark)
    entry.refresh_from_db(fields=["state"])
    if cause := obstacle(entry, verdict, correcting=bool(corrects)):
        raise Conflict(cause)


def _store(
    entry: Entry,
    by: Viewer,
    argument: str,
    span: tuple[int, int],
    corrects: int | None,
    **subject: Verdict | Statement,
) -> Appeal:
    said = {"argument": storable(argument.strip()), "start": span[0], "end": span[1]}
    if not corrects:
        log("appeal.filed", appeal := entry.appeals.create(**subject, **said), by)
        return appeal
    earlier = correctable(entry).filter(**subject, version=corrects)
    if not earlier.update(**said, withdrawn_at=None, version=corrects + 1):
        raise Conflict("This appeal has just been answered or changed. See your submission's page.")
    log("appeal.corrected", appeal := entry.appeals.get(**subject), by)
    return appeal


@transaction.atomic
def withdraw(appeal: Appeal, by: Viewer) -> None:
    """It still counts against the submission's limit."""
    by.require_owner(appeal.entry)
    benchmarks.lock(appeal.entry.benchmark)
    if not Appeal.objects.open().filter(pk=appeal.pk).update(withdrawn_at=timezone.now()):
        raise Conflict("This appeal is already answered or closed, so it cannot be withdrawn.")
    log("appeal.withdrawn", appeal, by)


def log(action: str, appeal: Appeal, by: Viewer, **detail: str) -> None:
    detail["label"] = appeal.book.label
    if appeal.verdict:
        detail["claim"] = appeal.verdict.claim.code
    else:
        detail["statement"] = str(appeal.statement_id)
    audit.record(action, appeal, benchmark=appeal.entry.benchmark, actor=by.user, **detail)


def open_appeal(verdict: Verdict) -> Appeal | None:
    return Appeal.objects.open().filter(verdict=verdict).first()


def to_answer(filed: AppealQuerySet, noun: str, seen: bool, version: int | None) -> Appeal | None:
    """The open appeal that a ruling answers. It must be the one that the reviewer's page showed."""
    appeal = filed.open().first()
    if appeal and not seen:
        raise Conflict(f"The team has just appealed this {noun}. Read the appeal, then decide.")
    if appeal and version not in (None, appeal.version):
        raise Conflict("The team has just corrected its appeal. Read it again, then decide.")
    if seen and not appeal and filed.unanswered().exists():
        raise Conflict(f"The appeal has just been closed. Rule again if the {noun} still needs it.")
    return appeal
