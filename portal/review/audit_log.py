"""The audit log as one member of staff may read it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import CharField, Model, Q, QuerySet
from django.db.models.functions import Cast

from judging.core.masking.mask import Mask
from judging.models import AuditEvent, Benchmark, Book, Job, Verdict
from judging.models.statements import Statement
from leaderboard.access import Viewer
from leaderboard.display.name_mask import NO_MASK, mask_seen_by
from leaderboard.display.names import readable_fields
from leaderboard.importing.results import JUDGE
from leaderboard.models import Attachment, Entry, Run
from portal.review.models import Appeal

WITHHELD = "withheld"

# The subjects that belong to an entry, each with its lookup path to the entry.
_WAYS_TO_ENTRY: dict[type[Model], str] = {
    Entry: "pk",
    Appeal: "entry",
    Attachment: "entry",
    Book: "run__entry",
    Verdict: "book__run__entry",
    Statement: "book__run__entry",
    Job: "books__run__entry",
}
_OF_A_CELL = ("verdict", "appeal")
# Any other action on an entry may be by its team, so its actor or reason could reveal the team.
_STAFF_ACTIONS = (
    "appeal.answered",
    "books.downloaded",
    "cell.",
    "entry.corrected_by_maintainer",
    "entry.published",
    "entry.registration_redacted",
    "entry.reinstated",
    "entry.rejected",
    "entry.review_closed",
    "entry.review_reopened",
    "entry.unsealed",
    "file.taken_down",
    "flag.",
    "job.",
    "reason.redacted",
    "record.",
    "statement.",
)
_FOR_NOTICES = ("author", "shown_to_team")
_SITE_ACTIONS = (
    Q(action="benchmark.deleted")
    | Q(action__startswith="judge.")
    | Q(action__startswith="site_maintainer.")
)


@dataclass(frozen=True)
class Line:
    time: datetime
    actor: str
    action: str
    entry: Entry | None
    verdict_id: str
    details: list[tuple[str, str]]
    reason: str


def events_of(benchmark: Benchmark, viewer: Viewer) -> QuerySet[AuditEvent]:
    """The benchmark's events. Only maintainers see flags; only site maintainers see judges."""
    wanted = Q(benchmark=benchmark)
    if viewer.maintains_site:
        wanted |= Q(_SITE_ACTIONS, benchmark=None)
    if not viewer.maintains(benchmark):
        wanted &= ~Q(action__startswith="flag.")
    return AuditEvent.objects.filter(wanted).select_related("actor")


def concerning(events: QuerySet[AuditEvent], entry: Entry) -> QuerySet[AuditEvent]:
    wanted = Q(subject_type="entry", subject_id=str(entry.pk))
    for model, way in _WAYS_TO_ENTRY.items():
        if model is not Entry:
            subjects = model._default_manager.filter(**{way: entry.pk})
            ids = subjects.values(as_logged=Cast("pk", CharField()))
            wanted |= Q(subject_type=model._meta.model_name, subject_id__in=ids)
    # Detaching a record deletes its cells and their appeals, but their events name the book.
    for label in entry.runs.values_list("book__label", flat=True):
        wanted |= Q(subject_type__in=_OF_A_CELL, detail__label=label)
    return events.filter(wanted)


def lines(events: Iterable[AuditEvent], benchmark: Benchmark, viewer: Viewer) -> list[Line]:
    events = list(events)
    entries = _entries_of(events)
    with_reasons = {entries.get((e.subject_type, e.subject_id)) for e in events if e.reason}
    masks = {entry: mask_seen_by(viewer, entry) for entry in with_reasons if entry}
    shown = []
    for event in events:
        entry = entries.get((event.subject_type, event.subject_id))
        mask = masks.get(entry, NO_MASK) if entry else NO_MASK
        shown.append(_line(event, entry, mask, viewer))
    return shown


def _line(event: AuditEvent, entry: Entry | None, mask: Mask, viewer: Viewer) -> Line:
    actor = str(event.actor) if event.actor else "the portal"
    reason = mask.apply(event.reason)
    may_be_the_team = event.actor and not event.action.startswith(_STAFF_ACTIONS)
    if entry and may_be_the_team and not viewer.sight(entry).private:
        actor, reason = WITHHELD, WITHHELD if reason else ""
    # A task board's results are stored under a judge that no page names.
    told = (i for i in event.detail.items() if i[0] not in _FOR_NOTICES and i != ("judge", JUDGE))
    details = readable_fields(sorted(told))
    verdict_id = event.subject_id if event.subject_type == "verdict" else ""
    return Line(event.created_at, actor, event.action, entry, verdict_id, details, reason)


def _entries_of(events: list[AuditEvent]) -> dict[tuple[str, str], Entry]:
    """The entry that each subject belongs to, if any, by the subject's type and id."""
    owners = {}
    for model, way in _WAYS_TO_ENTRY.items():
        kind = model._meta.model_name or ""
        ids = {event.subject_id for event in events if event.subject_type == kind}
        for pk, entry_id in model._default_manager.filter(pk__in=ids).values_list("pk", way):
            if entry_id:
                owners[kind, str(pk)] = entry_id
    lost = [e for e in events if e.subject_type in _OF_A_CELL]
    lost = [e for e in lost if (e.subject_type, e.subject_id) not in owners]
    runs = Run.objects.filter(book__label__in=[event.detail.get("label") for event in lost])
    by_label = dict(runs.values_list("book__label", "entry"))
    for event in lost:
        if entry_id := by_label.get(event.detail.get("label")):
            owners[event.subject_type, event.subject_id] = entry_id
    related = Entry.objects.select_related("benchmark", "team")
    entries = related.prefetch_related("runs", "attachments", "corrections").in_bulk(
        set(owners.values())
    )
    return {subject: entries[entry_id] for subject, entry_id in owners.items()}
