"""The reasons that staff typed about a submission: finding those that quote a book, and redacting.

A reason is stored in several places, and is often pasted into several rulings. So it is known by
its text, and redacting replaces that text wherever the submission has it.
"""

from dataclasses import dataclass, field

from django.db import transaction
from django.urls import reverse

from judging import audit, benchmarks
from judging.core.checks.wordruns import Words
from judging.core.errors import InputError, NotAllowed
from judging.core.formats.text import storable
from judging.models import Book, Ruling
from judging.models.statements import StatementLabel
from leaderboard.access import Viewer
from leaderboard.display.name_mask import vocabulary_of
from leaderboard.ledger import record
from leaderboard.models import Entry
from leaderboard.workflow.status import CANNOT_BE_SCORED
from portal.review import audit_log
from portal.review.forms import STOCK_REASONS
from portal.review.models import Appeal, QuotingReason
from portal.submissions.models import Notice

REDACTED = "[redacted]"
_QUOTED_WORDS = 5
# Each action's title, and whether the team reads its reason.
_ACTIONS = {
    "entry.rejected": ("Rejection", True),
    "entry.reinstated": ("Reinstatement", True),
    "file.taken_down": ("Takedown", True),
    "entry.corrected_by_maintainer": ("Correction of the metadata", True),
    "entry.registration_redacted": ("Redaction of the registration", True),
    "record.replaced": ("Replacing a record", True),
    "record.detached": ("Detaching a record", True),
    "cell.ruled": ("Ruling on a detached record", False),
    "statement.ruled": ("Ruling on a statement", False),
    "entry.unsealed": ("Revealing the submitter", False),
    "entry.review_reopened": ("Reopening the review", False),
    "flag.cleared": ("Clearing a flag", False),
    "flag.reopened": ("Reopening a flag", False),
    "reason.redacted": ("Redaction", False),
}


@dataclass(frozen=True)
class Use:
    key: str
    title: str
    author_id: int | None
    is_shown_to_team: bool
    verdict_id: int | None = None


@dataclass
class TypedReason:
    text: str
    uses: list[Use] = field(default_factory=list)

    @property
    def keys(self) -> list[str]:
        return [use.key for use in self.uses]


def typed_reasons(entry: Entry) -> list[TypedReason]:
    found: dict[str, TypedReason] = {}
    rulings = Ruling.objects.filter(verdict__book__run__entry=entry).order_by("pk")
    columns = ("pk", "reason", "reviewer", "verdict", "verdict__claim__code")
    for pk, text, author, verdict, code, run in rulings.values_list(
        *columns, "verdict__book__run__number"
    ):
        title, is_shown = f"Ruling on {code} in run {run}", not entry.benchmark.is_sealed
        use = Use(f"ruling-{pk}", title, author, is_shown, verdict)
        found.setdefault(text, TypedReason(text)).uses.append(use)
    shared = Appeal.objects.filter(statement__book__run__entry=entry, shares_reason=True)
    labels = StatementLabel.objects.filter(statement__book__run__entry=entry)
    public = labels.filter(statement__setup__sources_are_public=True)
    shown_ids = {
        *shared.values_list("statement_ruling", flat=True),
        *public.values_list("pk", flat=True),
    }
    for label in labels:
        title = f"{'Ruling on' if label.is_ruling else 'Check of'} statement {label.statement_id}"
        is_shown = label.pk in shown_ids and not entry.benchmark.is_sealed
        use = Use(f"statement-{label.pk}", title, label.user_id, is_shown)
        found.setdefault(label.reason, TypedReason(label.reason)).uses.append(use)
    events = entry.benchmark.events.filter(action__in=_ACTIONS).order_by("pk")
    for event in audit_log.concerning(events, entry):
        if event.action.endswith(".ruled") and event.reason in found:
            continue  # the ruling itself is listed
        title, is_shown = _ACTIONS[event.action]
        use = Use(f"event-{event.pk}", title, event.actor_id, is_shown)
        found.setdefault(event.reason, TypedReason(event.reason)).uses.append(use)
    nothing_typed = {"", REDACTED, CANNOT_BE_SCORED, *STOCK_REASONS.values()}
    return [reason for text, reason in found.items() if text not in nothing_typed]


def redactable(entry: Entry, viewer: Viewer) -> list[TypedReason]:
    """A maintainer may redact any reason, and a reviewer their own."""
    if viewer.maintains(entry.benchmark):
        return typed_reasons(entry)
    own = {viewer.user.pk} if viewer.user and viewer.reviews(entry.benchmark) else set()
    return [each for each in typed_reasons(entry) if {use.author_id for use in each.uses} == own]


@transaction.atomic
def redact(entry: Entry, key: str, by: Viewer, reason: str, replacement: str = "") -> None:
    """Erase the text of the reason that `key` names. The decision itself stands."""
    benchmark = entry.benchmark
    by.require_reviewer(benchmark)
    if not (reason := storable(reason).strip()):
        raise InputError("Say why you are redacting this reason.", place="reason")
    benchmarks.lock(benchmark)
    typed = next((each for each in redactable(entry, by) if key in each.keys), None)
    if typed is None:
        raise NotAllowed("This reason is already redacted, or only a maintainer may redact it.")
    if typed.text in reason:
        raise InputError("Leave the old text out of your reason for redacting it.", place="reason")
    new = audit.public_reason(f"{REDACTED} {replacement.strip()}", "A redaction", benchmark)
    is_shown = any(use.is_shown_to_team for use in typed.uses)
    record.redaction(entry, typed.text, is_shown=is_shown)
    _replace(entry, typed.text, new)
    QuotingReason.objects.filter(key__in=typed.keys).delete()
    benchmarks.touch(benchmark)
    audit.record(
        "reason.redacted",
        entry,
        benchmark=benchmark,
        actor=by.user,
        reason=reason,
        of=", ".join(dict.fromkeys(use.title for use in typed.uses)),
        author=typed.uses[0].author_id,
        shown_to_team=is_shown,
    )


def _replace(entry: Entry, old: str, new: str) -> None:
    """An exception to "rulings and the audit log never change"."""
    books = Book.objects.filter(run__entry=entry)
    for rows, column in (
        (Ruling.objects.filter(verdict__book__in=books), "reason"),
        (StatementLabel.objects.filter(statement__book__in=books), "reason"),
        (audit_log.concerning(entry.benchmark.events.all(), entry), "reason"),
        (Entry.objects.filter(pk=entry.pk), "state_reason"),
        (entry.flags.all(), "cleared_reason"),
        (entry.corrections.all(), "reason"),
        (entry.record_changes.all(), "reason"),
        (books, "takedown_reason"),
        (entry.attachments.all(), "takedown_reason"),
    ):
        rows.filter(**{column: old}).update(**{column: new})
    for notice in Notice.objects.filter(path=reverse("submission", args=[entry.pk])):
        if notice.body.endswith(f": {old}"):
            notice.body = notice.body.removesuffix(old) + new
            notice.save(update_fields=["body"])


def note_quoting(book: Book, entries: list[Entry]) -> None:
    """Remember which of these entries' reasons quote the book, before its text is erased."""
    # A reason that repeats a claim does not quote the book, although the book may say the same.
    own_words = _runs(book.text) - _runs(vocabulary_of(book.benchmark))
    QuotingReason.objects.bulk_create(
        QuotingReason(book=book, entry=entry, key=reason.keys[0])
        for entry in entries
        for reason in typed_reasons(entry)
        if own_words & _runs(reason.text)
    )


def _runs(text: str) -> set[int]:
    return set(Words(text).runs(_QUOTED_WORDS).tolist())
