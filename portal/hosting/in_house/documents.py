"""Adding, renaming, replacing and removing documents. A document is an entry that has no team."""

import posixpath
from collections.abc import Sequence
from datetime import timedelta
from itertools import count

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from judging import audit, benchmarks, storage
from judging.core.digests import digest_bytes
from judging.core.errors import Conflict, InputError, NotAllowed
from judging.core.formats.text import MEGABYTE, describe_size, storable
from judging.core.redacting import holds_canary
from judging.costs import spend
from judging.models import Benchmark, Book
from leaderboard import entries
from leaderboard.access import Viewer
from leaderboard.core.uploads import pages
from leaderboard.core.uploads.archives import is_archive_name
from leaderboard.core.uploads.corrections import changes_to
from leaderboard.core.uploads.metadata import MAX_NAME_LENGTH, Metadata
from leaderboard.ledger import record
from leaderboard.models import Attachment, Entry
from leaderboard.workflow import publish
from leaderboard.workflow.correct_metadata import MOST_BY_A_TEAM
from portal.submissions import create, delete, quotas
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.parse import UPLOAD_LIMITS, Upload, read_upload
from portal.submissions.upload.unpack import NamedFile, as_sent

MOST_AT_ONCE = 20
# A removed document frees its files but not its verdicts, so the storage limit is not enough.
MOST_BY_A_MEMBER = 100
_DAYS = 30


def documents_of(benchmark: Benchmark) -> QuerySet[Entry]:
    return benchmark.entries.filter(team=None, is_imported=False, deleted_at=None)


def may_change(viewer: Viewer, entry: Entry) -> bool:
    return viewer.added(entry) or viewer.maintains(entry.benchmark)


def split(benchmark: Benchmark, files: list[NamedFile], *, as_pages: bool) -> list[list[NamedFile]]:
    """The files of each document."""
    if not files:
        raise InputError("No files were sent. Choose the documents first.")
    if as_pages or benchmark.run_count > 1:
        return [files]
    if len(pages.exported([name for name, _ in files])) > 1:
        raise InputError(
            "These files look like the pages of one export. If they are, tick the box for pages. "
            "If not, add them one at a time."
        )
    if len(files) > MOST_AT_ONCE:
        raise InputError(f"Add at most {MOST_AT_ONCE} documents at a time.")
    return [[file] for file in files]


def add(
    benchmark: Benchmark, by: Viewer, files: Sequence[NamedFile], replacing: Entry | None = None
) -> Entry:
    """Store one document and queue its judging. It is named after its file."""
    listed, files_are = _as_read(files, benchmark.run_count)
    with read_upload(listed, benchmark.run_count, files_are) as upload, storage.atomic_with_files():
        _begin(benchmark, by, replacing)
        quotas.require_open(benchmark)
        if upload.run_count != benchmark.run_count:
            raise Conflict("The number of runs has just changed. Check it and try again.")
        _require_new(benchmark, upload, files[0][0])
        _require_allowance(benchmark, by)
        _require_room(benchmark, create.stored_size(upload), replacing)
        if replacing:
            _retire(replacing, by, "Replaced by a new document.")
        name = replacing.system_name if replacing else _name_for(benchmark, files[0][0])
        entry = entries.create_entry(
            benchmark,
            Metadata(system_name=name),
            uploader_id=replacing.uploader_id if replacing else by.user and by.user.pk,
            unsealed_at=timezone.now(),  # whoever adds it knows who wrote it
            warnings=upload.warnings,
        )
        create.store_files(entry, upload)
        entries.start_processing(entry)
        audit.record("entry.received", entry, benchmark=benchmark, actor=by.user)
    if replacing:
        delete.finish_deletions()
    return entry


@transaction.atomic
def rename(entry: Entry, by: Viewer, name: str) -> None:
    """The old name leaves the link too, and is not shown if the benchmark becomes public."""
    benchmark = entry.benchmark
    _begin(benchmark, by, entry)
    if not name.strip():
        raise InputError("Enter a name.")
    after, changes = changes_to(entries.metadata_of(entry), {"system_name": name}, 1)
    if not changes:
        return
    if not by.maintains(benchmark) and entry.corrections.count() >= MOST_BY_A_TEAM:
        raise Conflict(f"You can rename a document {MOST_BY_A_TEAM} times. Ask a maintainer.")
    if holds_canary(after.system_name, benchmark.canary):
        raise InputError("That name contains the canary. Choose another name.")
    if documents_of(benchmark).exclude(pk=entry.pk).filter(system_name__iexact=after.system_name):
        raise InputError(f"Another document is called {after.system_name}. Choose another name.")
    entry.system_name, entry.slug = after.system_name, entries.slug_for(after, entry.pk)
    entry.save(update_fields=["system_name", "slug"])
    actor_id = by.user.pk if by.user else None
    entry.corrections.create(changes=changes, actor_id=actor_id, after_publication=False)
    record.erase_texts([entry.pk], lambda line: not line.mark)  # its old names
    record.correction(entry)
    benchmarks.touch(benchmark)
    audit.record("entry.renamed", entry, benchmark=benchmark, actor=by.user)


def remove(entry: Entry, by: Viewer) -> None:
    """Erase its files and the quotes from them. Its row stays, as spending is counted from it."""
    with transaction.atomic():
        _begin(entry.benchmark, by, entry)
        _retire(entry, by, "The document was removed.")
    delete.finish_deletions()


def _begin(benchmark: Benchmark, by: Viewer, entry: Entry | None) -> None:
    benchmarks.lock(benchmark)
    benchmark.refresh_from_db()
    if benchmark.has_teams or not by.sees_claims(benchmark):
        raise Conflict("This benchmark takes entries from teams. Use its Submit page.")
    if entry is None:
        return
    publish.lock_entry(entry)
    if not may_change(by, entry):
        raise NotAllowed("Only a maintainer, or the person who added it, may change a document.")
    if not documents_of(benchmark).filter(pk=entry.pk).exists():
        raise Conflict("This document has been removed or replaced.")


def _retire(entry: Entry, by: Viewer, reason: str) -> None:
    if entry.state in Entry.LIVE:
        publish.retire(entry, Entry.State.WITHDRAWN, by, reason)
    record.erase_texts([entry.pk])
    # The converter's warnings quote the document.
    Entry.objects.filter(pk=entry.pk).update(deleted_at=timezone.now(), warnings=[])
    for book in entry.books:  # now, or its replacement could be flagged as a copy of it
        book.fingerprints.all().delete()
    audit.record("entry.deleted", entry, benchmark=entry.benchmark, actor=by.user)


def _as_read(files: Sequence[NamedFile], runs: int) -> tuple[Sequence[NamedFile] | FileList, str]:
    """A single text is the book whatever its name, such as README.md. Several are its pages."""
    if runs > 1:
        return files, pages.RUNS
    if len(files) == 1 and pages.is_text(files[0][0]):
        parts = as_sent(files, UPLOAD_LIMITS)
        return FileList(parts, {part.path: "1" for part in parts}), ""
    is_pages = len(files) > 1 or is_archive_name(files[0][0])
    return files, pages.PAGES if is_pages else ""


def _name_for(benchmark: Benchmark, path: str) -> str:
    stem = posixpath.splitext(path.partition("/")[0])[0].removesuffix(".tar").replace("_", " ")
    name = " ".join(storable(stem).split())[: MAX_NAME_LENGTH - 10] or "Document"
    taken = {n.casefold() for n in documents_of(benchmark).values_list("system_name", flat=True)}
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in names if each.casefold() not in taken)


def _require_new(benchmark: Benchmark, upload: Upload, file: str) -> None:
    digests = [digest_bytes(book.data) for book in upload.books]
    live = documents_of(benchmark).filter(state__in=Entry.LIVE)
    if live.filter(runs__book__sha256__in=digests).exists():
        raise InputError("A document with exactly this text is already here.", file=file)


def _require_allowance(benchmark: Benchmark, by: Viewer) -> None:
    """Each person but a maintainer has the spending cap of one team. Removed documents count."""
    if by.user is None or by.maintains(benchmark):
        return
    own = benchmark.entries.filter(team=None, uploader=by.user.pk)
    recent = own.filter(created_at__gt=timezone.now() - timedelta(days=_DAYS))
    if recent.count() >= MOST_BY_A_MEMBER:
        raise Conflict(
            f"You can add {MOST_BY_A_MEMBER} documents in {_DAYS} days, including those that "
            "were replaced or removed. Ask a maintainer to add this one."
        )
    if spend.of_uploads(benchmark.books.filter(run__entry__in=own), benchmark).is_used_up:
        raise Conflict(
            "Judging your documents has reached this month's spending cap for one team. "
            "Ask a maintainer to add this one, or to raise the cap."
        )


def _require_room(benchmark: Benchmark, size: int, replacing: Entry | None) -> None:
    """The documents share the storage limit of one team."""
    own = documents_of(benchmark).exclude(pk__in=[replacing.pk] if replacing else [])
    files = (
        Book.objects.stored().filter(run__entry__in=own),
        Attachment.objects.stored().filter(entry__in=own),
    )
    used = sum(each.aggregate(total=Sum("size", default=0))["total"] for each in files)
    if used + size > (limit := settings.CLAIMBOARD_TEAM_STORAGE_MB * MEGABYTE):
        raise InputError(f"The documents can take {describe_size(limit)} in all. Remove one first.")
