"""The checks on each upload. They run off the request; publishing waits for them.

What is outstanding is read from the data itself, and results are stored in one transaction under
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
    return _not_in_hand(Q(checked_at=None, state__in=Entry.LIVE))


def out_of_date() -> QuerySet[Entry]:
    """Entries with a file to search for a new canary, or a book to measure for a new version."""
    books = entered_books().filter(holds_canary=None)
    attachments = Attachment.objects.stored().filter(holds_canary=None)
    return _not_in_hand(
        Q(pk__in=books.values("run__entry"))
        | Q(pk__in=attachments.values("entry"))
        | Q(pk__in=citations.unmeasured_books().values("run__entry"))
    )


def screen(entry: Entry) -> None:
    """Do whatever is outstanding, unless another worker is. A failure is tried again later."""
    if not _take_lease(entry):
        return
    try:
        _screen(Entry.objects.select_related("benchmark").get(pk=entry.pk))
    except Exception as error:  # one entry's fault must not stop the sweep over the others
        logger.exception("The checks of submission %s failed", entry.reference)
        _note_failure(entry, error)
    else:
        ScreeningLease.objects.filter(entry=entry).delete()


def admit_imported(entry: Entry) -> None:
    """Search an import's files for the canary, in its transaction. The sweeper does the rest."""
    if secret := canary.current(entry.benchmark):
        canary.withhold_until_searched(entry)
        _store(entry, Inspection(entry, secret, canary_only=True).run())


@transaction.atomic
def clear_flag(flag: Flag, viewer: Viewer, reason: str) -> None:
    """A maintainer has looked and lets it pass. A file that holds the canary stays withheld."""
    entry = flag.entry
    viewer.require_maintainer(entry.benchmark)
    reason = storable(reason).strip()
    if not reason:
        raise InputError("Clearing a flag needs a reason.", place="reason")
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
    """A sentence, for staff, if a judge's prompt repeats the wording of several claims."""
    codes = {passage.note for passage in gold_wording_of(benchmark).find(prompt)} if prompt else ()
    if not codes:
        return ""
    return (
        f"This judge's prompt repeats the wording of {len(codes)} claims of {benchmark.name} "
        f"({listed_notes(codes)}), so it is told answers that it should look for in the book."
    )


def _screen(entry: Entry) -> None:
    secret = entry.benchmark.canary
    is_unchecked = entry.checked_at is None
    findings = Inspection(entry, secret, canary_only=not is_unchecked).run()
    if is_unchecked:
        findings.flags += duplicates.find_duplicates(entry, secret)
    else:
        duplicates.index(entered_books().filter(run__entry=entry))
    citations.measure(entry)
    with transaction.atomic():
        benchmarks.lock(entry.benchmark)
        if canary.current(entry.benchmark) != secret:
            return  # it changed meanwhile; the sweeper starts again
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


def _not_in_hand(which: Q) -> QuerySet[Entry]:
    entries = Entry.objects.filter(which).exclude(screening_lease__until__gt=timezone.now())
    return entries.order_by("created_at")


def _take_lease(entry: Entry) -> bool:
    """Each attempt holds it twice as long, which gives a slow one time and spaces out failures."""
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
        reason = f"The checks stopped at a {type(error).__name__} and will be tried again."
        audit.record("checks.failed", entry, benchmark=entry.benchmark, reason=reason)


def _after(seconds: float, doublings: int) -> datetime:
    wait = min(seconds * 2 ** min(doublings, 12), _LONGEST_WAIT_SECONDS)
    return timezone.now() + timedelta(seconds=wait)
