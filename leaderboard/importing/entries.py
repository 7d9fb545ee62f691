"""Importing one entry, or the parts of it that are new since the last import."""

import uuid
from collections.abc import Container
from typing import Any

from django.utils import timezone

from judging import books
from judging.core.digests import digest_bytes
from judging.core.errors import InputError
from judging.models import Benchmark, Book, StoredFile
from leaderboard import canary, entries
from leaderboard.checks import run as checks
from leaderboard.core.export_format.additions import WithheldFile, book_name
from leaderboard.core.export_format.entries import BookFile, EntryFolder
from leaderboard.core.export_format.integrity import check_provenance
from leaderboard.models import Attachment, Entry, Registration, Run

_MAINTAINERS = ("maintainer", "maintainers", "the maintainers")


def find_entry(benchmark: Benchmark, folder: EntryFolder) -> Entry | None:
    """The entry that this folder was imported as, or exported from."""
    entry = benchmark.entries.filter(slug=folder.slug).first()
    if entry and not entry.is_imported and not is_same_entry(entry, folder):
        cause = "An uploaded entry already has this name. Rename the folder."
        raise InputError(cause, file=folder.path)
    return entry or find_by_books(benchmark, folder)


def is_same_entry(entry: Entry, folder: EntryFolder) -> bool:
    """Whether a folder that has the entry's name is that entry, and not another."""
    books = entry.books
    if len(books) != len(folder.books):
        return False
    if folder.provenance and not entry.is_imported:
        return folder.provenance.entry_id == str(entry.id)
    if any(_differs(book, file) for book, file in zip(books, folder.books, strict=True)):
        return False
    # An upload is only in a checkout if it was published, and then exported.
    return entry.is_imported or entry.published_at is not None


def find_by_books(benchmark: Benchmark, folder: EntryFolder) -> Entry | None:
    """The upload that `export_board --into` wrote, if its folder was renamed since."""
    if folder.provenance or not (folder.books and all(folder.books)):
        return None
    uploads = benchmark.entries.filter(is_imported=False)
    hashes = [digest_bytes(file.data) for file in folder.books if file]
    similar = uploads.filter(runs__number=1, runs__book__sha256=hashes[0]).order_by("created_at")
    # Another team may have uploaded a copy of these books, so the system must be the same too.
    for entry in similar:
        names = entry.system_name, *entries.earlier_values(entry, "system_name")
        if folder.metadata.system_name in names and is_same_entry(entry, folder):
            return entry
    return None


def _differs(book: Book, file: BookFile | None) -> bool:
    """Line ends do not count, because git changes them."""
    if file is None or not book.sha256:
        return False
    unix = file.data.replace(b"\r\n", b"\n")
    return book.sha256 not in map(digest_bytes, (file.data, unix, unix.replace(b"\n", b"\r\n")))


def create_published(
    benchmark: Benchmark, folder: EntryFolder, taken: Container[uuid.UUID] = ()
) -> Entry:
    """`taken` has the ids of entries that this import has made, but not yet published."""
    now, provenance = timezone.now(), folder.provenance
    by_maintainers = folder.metadata.submitted_by.lower() in _MAINTAINERS
    return entries.create_entry(
        benchmark,
        folder.metadata,
        run_count=len(folder.books),
        slug=folder.slug,
        state=Entry.State.PUBLISHED,
        is_imported=True,
        by_maintainers=provenance.by_maintainers if provenance else by_maintainers,
        is_self_reported=bool(provenance and provenance.self_reported),
        has_prompt=False,
        date=folder.date or timezone.localdate(),
        checked_at=now,
        review_closed_at=now,
        unsealed_at=now,
        published_at=(provenance and provenance.published_at) or now,
        **_exported_identity(folder, taken),
    )


def _exported_identity(folder: EntryFolder, taken: Container[uuid.UUID]) -> dict[str, Any]:
    """An exported entry keeps its labels, unless they fail the check or are already in use here."""
    provenance = folder.provenance
    if provenance is None or any(check_provenance(folder)) or len(provenance.nonce) > 64:
        return {}
    try:
        entry_id = uuid.UUID(provenance.entry_id)
    except ValueError:
        return {}
    # An open registration has reserved its id for an upload.
    holders = Entry.objects.filter(pk=entry_id), Registration.objects.filter(pk=entry_id)
    if entry_id in taken or any(rows.exists() for rows in holders):
        return {}
    return {"id": entry_id, "nonce": provenance.nonce}


def update(entry: Entry, folder: EntryFolder) -> bool:
    """Apply corrections to an imported entry's metadata, and add new runs of tasks."""
    if not entry.is_imported:
        return False
    metadata = folder.metadata
    changed = _add_runs(entry, folder)
    for run in entry.runs.all():
        changed += _assign(run, entries.reported_for(metadata, run.number))
    given = {field: getattr(metadata, field) for field in entries.TEXT_FIELDS}
    given["contact"] = metadata.contact or entry.contact  # exports leave it out
    given["total_cost"] = entries.total_cost(metadata)
    given["has_trajectories"] = metadata.trajectories_included
    return changed + _assign(entry, given) > 0


def _assign(row: Entry | Run, values: dict[str, Any]) -> int:
    changed = {field: value for field, value in values.items() if value != getattr(row, field)}
    for field, value in changed.items():
        setattr(row, field, value)
    row.save(update_fields=changed)
    return len(changed)


def _add_runs(entry: Entry, folder: EntryFolder) -> int:
    held, run_count = entry.runs.count(), len(folder.books)
    if run_count < held:
        cause = (
            f"This entry already has {held} runs, but the import has {run_count}. "
            "To add a run, give the earlier runs as well, in the same order."
        )
        raise InputError(cause, file=entry.system_name)
    for number in range(held + 1, run_count + 1):
        entries.add_run(entry, number, folder.metadata)
    return run_count - held


def store_files(entry: Entry, folder: EntryFolder, *, search: bool = True) -> bool:
    """Store the books and prompts that the entry lacks, and return whether there were any.

    Without `search`, they are withheld until someone searches them for the canary.
    """
    if not (any(folder.books) or folder.prompts or folder.withheld):
        return False
    new_books = [run for run in entry.runs.select_related("book") if _store_book(run, folder)]
    if _store_prompts(entry, folder):
        Entry.objects.filter(pk=entry.pk).update(has_prompt=True)
    elif not new_books:
        return False
    (checks.admit_imported if search else canary.withhold_until_searched)(entry)
    return True


def _store_book(run: Run, folder: EntryFolder) -> bool:
    book, file = run.book, folder.books[run.number - 1]
    if book.sha256:
        if file and _differs(book, file):
            cause = (
                f"Run {run.number} of this entry already has another book, and books never "
                "change. Put the new books in a folder of their own."
            )
            raise InputError(cause, file=f"{folder.path}/{file.name}")
        return False
    if file:
        books.attach(book, file.data, file.text)
        run.file_name = file.name
        run.save(update_fields=["file_name"])
        return True
    if withheld := folder.withheld.get(f"{book_name(run.number)}.md"):
        _store_hash(book, withheld)
    return bool(withheld)


def _store_prompts(entry: Entry, folder: EntryFolder) -> bool:
    kind = Attachment.Kind.PROMPT
    book_files = {f"{book_name(run)}.md" for run in range(1, len(folder.books) + 1)}
    known = list(entry.attachments.values_list("sha256", flat=True))
    for name, data in folder.prompts.items():
        if digest_bytes(data) not in known:
            entries.add_attachment(entry, kind, name, data)
    for name, withheld in folder.withheld.items():
        if name not in book_files and withheld.sha256 not in known:
            _store_hash(Attachment(entry=entry, kind=kind, name=name), withheld)
    return entry.attachments.count() > len(known)


def _store_hash(file: StoredFile, withheld: WithheldFile) -> None:
    file.sha256, file.takedown_reason = withheld.sha256, withheld.reason
    file.taken_down_at = timezone.now()
    file.save()
