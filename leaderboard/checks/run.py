"""The checks on each upload. They run in the background, and publishing waits for them.

The database shows which checks are still to do, and results are stored in one transaction under
unique keys. So a check that crashes is simply run again, and one that runs twice adds nothing.
"""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from judging import audit, benchmarks
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import storable
from judging.models import Benchmark
from leaderboard import canary
from leaderboard.access import Viewer
from leaderboard.checks import citations, duplicates
from leaderboard.checks.find_flags import Findings, Inspection, gold_wording_of, listed_notes
from leaderboard.entries import entered_books
from leaderboard.models import Attachment, Entry, Flag, ScreeningLease
from leaderboard.workflow.publish import advance

logger = logging.getLogger(__name__)

_LONGEST_WAIT_SECONDS = 3600


def unchecked() -> QuerySet[Entry]:
    """Uploads that wait for their checks."""
    return _not_leased(Q(checked_at=None, state__in=Entry.LIVE))


def out_of_date() -> QuerySet[Entry]:
    """Entries with a file to search for a new canary, or a book to measure for a new version."""
    books = entered_books().filter(holds_canary=None)
    attachments = Attachment.objects.stored().filter(holds_canary=None)
    return _not_leased(
        Q(pk__in=books.values("run__entry"))
        | Q(pk__in=attachments.values("entry"))
        | Q(pk__in=citations.unmeasured_books().values("run__entry"))
    )


def screen(entry: Entry) -> None:
    """Run the entry's remaining checks, unless another worker does. A failure is retried later."""
    if not _take_lease(entry):
        return
    try:
        corrections = entry.corrections.count()
        _screen(Entry.objects.select_related("benchmark").get(pk=entry.pk), corrections)
    except Exception as error:  # a failure in one entry must not stop the checks of the others
        logger.exception("The checks of submission %s failed", entry.reference)
        _note_failure(entry, error)
    else:
        ScreeningLease.objects.filter(entry=entry).delete()


def admit_imported(entry: Entry) -> None:
    """Search imported files for the canary now. The periodic sweep runs the other checks."""
    if secret := canary.current(entry.benchmark):
        canary.withhold_until_searched(entry)
        _store(entry, Inspection(entry, secret, canary_only=True).run())


@transaction.atomic
def clear_flag(flag: Flag, viewer: Viewer, reason: str) -> None:
    """Record that a maintainer accepts this. A file that contains the canary stays withheld."""
    entry = flag.entry
    viewer.require_maintainer(entry.benchmark)
    reason = storable(reason).strip()
    if not reason:
        raise InputError("Give a reason for clearing this flag.", place="reason")
    benchmarks.lock(entry.benchmark)
    still_open = Flag.objects.filter(pk=flag.pk, cleared_at=None)
    if not still_open.update(cleared_at=timezone.now(), cleared_reason=reason):
        raise Conflict("This flag is already cleared.")
    flag.refresh_from_db(fields=["cleared_at", "cleared_reason"])
    audit.record(
        "flag.cleared",
        entry,
        benchmark=entry.benchmark,
        actor=viewer.user,
        reason=reason,
        kind=flag.kind,
    )
    advance(entry.benchmark)


def prompt_warning(prompt: str, benchmark: Benchmark) -> str:
    """A warning for staff, if a judge's prompt repeats the wording of several claims."""
    codes = {passage.note for passage in gold_wording_of(benchmark).find(prompt)} if prompt else ()
    if not codes:
        return ""
    return (
        f"This judge's prompt repeats the wording of {len(codes)} claims of {benchmark.name} "
        f"({listed_notes(codes)}), so it gives the judge answers that should come from the book."
    )


def _screen(entry: Entry, corrections: int) -> None:
    secret = entry.benchmark.canary
    is_unchecked = entry.checked_at is None
    # This comes first, because the mask of the other checks finds copies in the same index.
    copies = duplicates.find_duplicates(entry, secret) if is_unchecked else []
    duplicates.index(entered_books().filter(run__entry=entry))
    findings = Inspection(entry, secret, canary_only=not is_unchecked).run()
    findings.flags += copies
    citations.measure(entry)
    with transaction.atomic():
        benchmarks.lock(entry.benchmark)
        if canary.current(entry.benchmark) != secret:
            return  # the canary changed during the checks; the next sweep repeats them
        if entry.corrections.count() != corrections:
            return  # the same, if the metadata was corrected
        _store(entry, findings)
        if is_unchecked:
            Entry.objects.filter(pk=entry.pk, checked_at=None).update(checked_at=timezone.now())
            advance(entry.benchmark)


def _store(entry: Entry, findings: Findings) -> None:
    changed = 0
    for searched, is_withheld in findings.searched:
        row = type(searched).objects.filter(pk=searched.pk)
        changed += row.exclude(holds_canary=is_withheld).update(holds_canary=is_withheld)
    if changed and Entry.objects.filter(pk=entry.pk, state=Entry.State.PUBLISHED).exists():
        benchmarks.touch(entry.benchmark)
    for flag in findings.flags:
        if not Flag.objects.filter(entry=flag.entry, kind=flag.kind, key=flag.key).exists():
            file = flag.book or flag.attachment  # it may have been taken down meanwhile
            if file and not type(file).objects.stored().filter(pk=file.pk).exists():
                flag.passages = []
            flag.save()
            audit.record("flag.raised", flag.entry, benchmark=entry.benchmark, kind=flag.kind)


def _not_leased(which: Q) -> QuerySet[Entry]:
    entries = Entry.objects.filter(which).exclude(screening_lease__until__gt=timezone.now())
    return entries.order_by("created_at")


def _take_lease(entry: Entry) -> bool:
    """The lease doubles with each attempt, so slow checks can finish and retries slow down."""
    now = timezone.now()
    lease = ScreeningLease.objects.get_or_create(entry=entry, defaults={"until": now})[0]
    free = ScreeningLease.objects.filter(pk=lease.pk, attempts=lease.attempts, until__lte=now)
    until = _after(settings.CLAIMBOARD_LEASE_SECONDS, lease.attempts)
    return bool(free.update(until=until, attempts=F("attempts") + 1))


@transaction.atomic
def _note_failure(entry: Entry, error: Exception) -> None:
    lease = ScreeningLease.objects.filter(entry=entry).first()
    if lease is None:
        return
    ScreeningLease.objects.filter(pk=lease.pk).update(until=_after(1, lease.attempts))
    if lease.attempts == 1:
        reason = f"The checks failed with {type(error).__name__} and will be tried again."
        audit.record("checks.failed", entry, benchmark=entry.benchmark, reason=reason)


def _after(seconds: float, doublings: int) -> datetime:
    wait = min(seconds * 2 ** min(doublings, 12), _LONGEST_WAIT_SECONDS)
    return timezone.now() + timedelta(seconds=wait)
