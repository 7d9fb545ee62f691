"""A team may appeal a limited number of cells, quoting a passage that the judge overlooked."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judging import audit, benchmarks
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import storable
from judging.core.quotes import QuoteFinder
from judging.core.verdicts import Outcome
from judging.models import FINAL_VALUE, Book, Verdict
from leaderboard.access import Viewer
from leaderboard.boards import deciding_board
from leaderboard.models import Entry
from portal.review.models import Appeal

LONGEST_PASSAGE = 3000
LONGEST_ARGUMENT = 2000


def appeals_left(entry: Entry) -> int:
    return max(0, entry.benchmark.appeal_limit - entry.appeals.count())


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


def correctable(entry: Entry) -> QuerySet[Appeal]:
    """Until it is answered, an appeal can be sent again in other words, even if withdrawn."""
    return entry.appeals.filter(ruling=None, verdict__book__in=Book.objects.servable())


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
    by.require_owner(entry)
    benchmarks.lock(entry.benchmark)
    entry.refresh_from_db(fields=["state"])
    if cause := obstacle(entry, verdict, correcting=bool(corrects)):
        raise Conflict(cause)
    span = QuoteFinder(verdict.book.text).locate(passage)
    if span is None:
        raise InputError(
            f"That passage is not in book {verdict.book.label}. Copy it word for word, "
            "with … where you leave something out.",
            place="passage",
        )
    said = {"argument": storable(argument.strip()), "start": span[0], "end": span[1]}
    if not corrects:
        log("appeal.filed", appeal := entry.appeals.create(verdict=verdict, **said), by)
        return appeal
    earlier = correctable(entry).filter(verdict=verdict, version=corrects)
    if not earlier.update(**said, withdrawn_at=None, version=corrects + 1):
        raise Conflict("This appeal has just been answered or changed. See your submission's page.")
    log("appeal.corrected", appeal := entry.appeals.get(verdict=verdict), by)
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
    book, claim = appeal.verdict.book, appeal.verdict.claim
    detail |= {"label": book.label, "claim": claim.code}
    audit.record(action, appeal, benchmark=claim.benchmark, actor=by.user, **detail)


def open_appeal(verdict: Verdict) -> Appeal | None:
    return Appeal.objects.open().filter(verdict=verdict).first()
