"""Taking a file down. Its text is deleted; its hash, the reason and every verdict are kept."""

from collections import Counter
from copy import copy
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from judging import audit, benchmarks, jobs, storage
from judging.core.errors import Conflict
from judging.core.replies import Reply
from judging.models import PENDING, Attempt, Book, Job, Vote
from judging.statements import drawn
from leaderboard.access import Viewer
from leaderboard.ledger import record
from leaderboard.models import Attachment, BookCitations, Entry
from leaderboard.workflow.publish import advance, reject
from leaderboard.workflow.status import CANNOT_BE_SCORED, status_of
from portal.review import known_copies, reasons
from portal.review.models import Appeal


@dataclass(frozen=True)
class Traces:
    """Where the text of a taken-down file may remain."""

    quoting: list[tuple[Entry, int]]  # with how many of the entry's reasons quote it
    copies: list[known_copies.Copy]
    unnamed: int

    def __bool__(self) -> bool:
        return bool(self.quoting or self.copies or self.unnamed)


def traces_of(entry: Entry, file: Book | Attachment, viewer: Viewer) -> Traces:
    quoting = file.quoting_reasons.select_related("entry") if isinstance(file, Book) else []
    counts = Counter(each.entry for each in quoting)
    return Traces(list(counts.items()), *known_copies.shown_to(viewer, entry, file))


@transaction.atomic
def take_down(entry: Entry, file: Book | Attachment, by: Viewer, reason: str) -> None:
    """A submission that can then never get a score is rejected, which frees its team."""
    benchmark = entry.benchmark
    by.require_maintainer(benchmark)
    reason = audit.public_reason(reason, "Taking a file down", benchmark)
    benchmarks.lock(benchmark)
    file.refresh_from_db()
    if not file.is_stored:
        raise Conflict("This file is already taken down, or was never stored on this site.")
    as_stored = copy(file)
    if isinstance(file, Book):
        holders = {entry, *(each.entry for each in known_copies.copies_of(file))}
        reasons.note_quoting(file, [e for e in holders if e.benchmark_id == benchmark.pk])
    _forget(file, reason)
    benchmarks.touch(benchmark)
    audit.record(
        "file.taken_down",
        file,
        benchmark=benchmark,
        actor=by.user,
        reason=reason,
        file=f"book {file.label}" if isinstance(file, Book) else file.kind,
        sha256=file.sha256,
    )
    if isinstance(file, Book):
        _stop_judging(file)
        entry.refresh_from_db(fields=["state"])
        if status_of(entry).lacks_a_book:
            reject(entry, by, CANNOT_BE_SCORED)
        advance(benchmark)
    for original in file.originals.stored() if isinstance(file, Book) else []:
        erase(original, reason)
    # Do this last: if the storage fails, the transaction rolls back and no takedown is recorded.
    storage.remove(as_stored)


def erase(file: Book | Attachment, reason: str) -> None:
    """Delete the file and every quote from it. Call last in a transaction, under the lock."""
    as_stored = copy(file)
    _forget(file, reason)
    if isinstance(file, Book):
        _stop_judging(file)  # a judge study's job is not the entry's, so it may still be running
    storage.remove(as_stored)


def _forget(file: Book | Attachment, reason: str) -> None:
    record.takedown(file.run.entry if isinstance(file, Book) else file.entry, file)
    file.storage_name, file.taken_down_at, file.takedown_reason = "", timezone.now(), reason
    file.save()
    file.flags.update(passages=[])
    if isinstance(file, Book):
        _erase_words(file)
    elif file.kind == Attachment.Kind.RESULTS:
        quoting = Vote.objects.filter(verdict__book__run__entry=file.entry_id)
        quoting.exclude(failure_reason="").update(failure_reason="")


def _erase_words(book: Book) -> None:
    """The one exception to "votes never change". The data that scores need is kept."""
    Book.objects.filter(pk=book.pk).update(text="")
    votes = list(Vote.objects.filter(verdict__book=book, reply__isnull=False).only("reply"))
    for vote in votes:
        vote.reply = Reply.model_validate(vote.reply).without_words().model_dump(mode="json")
        vote.passages, vote.raw_text = [], ""
    Vote.objects.bulk_update(votes, ["reply", "passages", "raw_text"], batch_size=100)
    book.verdicts.update(last_error="")
    Attempt.objects.filter(book=book).update(detail="")
    book.jobs.update(pause_detail="")
    # A takeover's sample has cells of this book, but lists no books.
    Job.objects.filter(pk__in=book.verdicts.values("job")).update(pause_detail="")
    drawn.erase(book)
    book.labels.update(note="")
    book.imported_replies.all().delete()
    book.fingerprints.all().delete()
    BookCitations.objects.filter(book=book).update(unknown=[])
    Appeal.objects.filter(Q(verdict__book=book) | Q(statement__book=book)).update(argument="")


def _stop_judging(book: Book) -> None:
    needing_it = book.verdicts.filter(PENDING).values("job")
    for job in Job.objects.filter(pk__in=needing_it, is_local=False):
        jobs.cancel(job)
