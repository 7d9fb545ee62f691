"""A team's appeals: a limited number of misses, each with a passage that the judge overlooked."""

from django.db import transaction
from django.db.models import QuerySet

from judging import audit, benchmarks
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import storable
from judging.core.quotes import QuoteFinder
from judging.core.verdicts import Outcome
from judging.models import FINAL_VALUE, Verdict
from leaderboard.access import Viewer
from leaderboard.boards import deciding_board
from leaderboard.models import Entry
from portal.review.models import Appeal

LONGEST_PASSAGE = 3000
LONGEST_ARGUMENT = 2000


def appeals_left(entry: Entry) -> int:
    return max(0, entry.benchmark.appeal_limit - entry.appeals.count())


def obstacle(entry: Entry, verdict: Verdict | None = None) -> str:
    """A sentence, for the team, on why it cannot appeal at all, or this cell; "" if it can."""
    if entry.benchmark.is_sealed:
        return "A sealed benchmark shows no single verdicts, so it takes no appeals."
    if not entry.benchmark.appeal_limit:
        return "This benchmark takes no appeals."
    if entry.state not in Entry.LIVE:
        return f"This submission is {entry.state}, so it takes no appeals."
    if not appeals_left(entry):
        return f"This submission has reached its limit of appeals ({entry.benchmark.appeal_limit})."
    if verdict and not appealable(entry).filter(pk=verdict.pk).exists():
        return "Only a miss under the deciding judge can be appealed, and each only once."
    return ""


def appealable(entry: Entry) -> QuerySet[Verdict]:
    """The misses that have not been appealed, under the judge whose verdicts count."""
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


@transaction.atomic
def file_appeal(entry: Entry, verdict: Verdict, by: Viewer, passage: str, argument: str) -> Appeal:
    by.require_owner(entry)
    benchmarks.lock(entry.benchmark)
    entry.refresh_from_db(fields=["state"])
    if cause := obstacle(entry, verdict):
        raise Conflict(cause)
    span = QuoteFinder(verdict.book.text).locate(passage)
    if span is None:
        raise InputError(
            f"That passage is not in book {verdict.book.label}. Copy it word for word, "
            "with … where you leave something out.",
            place="passage",
        )
    appeal = Appeal.objects.create(
        entry=entry,
        verdict=verdict,
        argument=storable(argument.strip()),
        start=span[0],
        end=span[1],
    )
    audit.record(
        "appeal.filed",
        appeal,
        benchmark=entry.benchmark,
        actor=by.user,
        label=verdict.book.label,
        claim=verdict.claim.code,
    )
    return appeal


def open_appeal(verdict: Verdict) -> Appeal | None:
    return Appeal.objects.filter(verdict=verdict, ruling=None).first()
