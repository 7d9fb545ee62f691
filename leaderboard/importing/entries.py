"""Adding one entry from outside, or what it has gained since it was last imported."""

import uuid
from typing import Any

from django.utils import timezone

from judging import books
from judging.core.checks.canary import find_canary
from judging.core.digests import digest_bytes
from judging.core.errors import InputError
from judging.core.text import storable
from judging.models import Benchmark, StoredFile
from leaderboard import entries
from leaderboard.core.layout.additions import WithheldFile, book_name
from leaderboard.core.layout.entries import EntryFolder
from leaderboard.core.verify import check_provenance
from leaderboard.models import Attachment, Entry, Run

_MAINTAINERS = ("maintainer", "maintainers", "the maintainers")


def find_entry(benchmark: Benchmark, folder: EntryFolder) -> Entry | None:
    """The entry that this folder was imported as, or exported from."""
    entry = benchmark.entries.filter(slug=folder.slug).first()
    if entry is None:
        return None
    exported_id = folder.provenance.entry_id if folder.provenance else ""
    if not entry.is_imported and exported_id != str(entry.id):
        cause = "An uploaded entry already has this name. Rename the folder."
        raise InputError(cause, file=folder.path)
    return entry


def create_published(benchmark: Benchmark, folder: EntryFolder) -> Entry:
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
        has_prompt=False,
        date=folder.date or timezone.localdate(),
        checked_at=now,
        review_closed_at=now,
        unsealed_at=now,
        published_at=(provenance and provenance.published_at) or now,
        **_exported_identity(folder),
    )


def _exported_identity(folder: EntryFolder) -> dict[str, Any]:
    """An exported entry keeps its labels, unless they are unproven or already in use here."""
    provenance = folder.provenance
    if provenance is None or any(check_provenance(folder)) or len(provenance.nonce) > 64:
        return {}
    try:
        entry_id = uuid.UUID(provenance.entry_id)
    except ValueError:
        return {}
    if Entry.objects.filter(pk=entry_id).exists():
        return {}
    return {"id": entry_id, "nonce": provenance.nonce}


def update_description(entry: Entry, folder: EntryFolder) -> bool:
    """Follow corrections to an imported entry's metadata. Exports have no contact to correct."""
    given = {field: getattr(folder.metadata, field) for field in entries.TEXT_FIELDS}
    given["contact"] = given["contact"] or entry.contact
    changed = {field: value for field, value in given.items() if value != getattr(entry, field)}
    return bool(
        entry.is_imported and changed and Entry.objects.filter(pk=entry.pk).update(**changed)
    )


def store_files(entry: Entry, folder: EntryFolder) -> bool:
    """Keep the books and prompts that the entry lacks, and have them checked like an upload's."""
    runs = entry.runs.select_related("book")
    added = [_store_book(run, folder) for run in runs] + _store_prompts(entry, folder)
    if any(added):
        entry.checked_at = None
        entry.has_prompt = entry.attachments.filter(kind=Attachment.Kind.PROMPT).exists()
        entry.save(update_fields=["checked_at", "has_prompt"])
    return any(added)


def _store_book(run: Run, folder: EntryFolder) -> bool:
    book, file = run.book, folder.books[run.number - 1]
    if book.sha256:
        if file and digest_bytes(file.data) != book.sha256:
            cause = (
                f"Run {run.number} of this entry already has another book, and books never "
                "change. Put the new books in a folder of their own."
            )
            raise InputError(cause, file=f"{folder.path}/{file.name}")
        return False
    if file:
        book.holds_canary = bool(find_canary(file.text, run.entry.benchmark.canary))
        books.attach(book, file.data, file.text)
        run.file_name = file.name
        run.save(update_fields=["file_name"])
        return True
    if withheld := folder.withheld.get(f"{book_name(run.number)}.md"):
        _store_hash(book, withheld)
    return bool(withheld)


def _store_prompts(entry: Entry, folder: EntryFolder) -> list[bool]:
    kind = Attachment.Kind.PROMPT
    book_files = {f"{book_name(run)}.md" for run in range(1, len(folder.books) + 1)}
    known = set(entry.attachments.values_list("sha256", flat=True))
    added = []
    for name, data in folder.prompts.items():
        if digest_bytes(data) not in known:
            prompt = entries.add_attachment(entry, kind, name, data)
            if holds_canary(data, entry.benchmark.canary):
                Attachment.objects.filter(pk=prompt.pk).update(holds_canary=True)
            added.append(True)
    for name, withheld in folder.withheld.items():
        if name not in book_files and withheld.sha256 not in known:
            _store_hash(Attachment(entry=entry, kind=kind, name=storable(name)), withheld)
            added.append(True)
    return added


def holds_canary(data: bytes, canary: str) -> bool:
    """Whatever the encoding: a search for the canary passes over the NULs of UTF-16."""
    return bool(canary and find_canary(data.decode(errors="ignore"), canary))


def _store_hash(file: StoredFile, withheld: WithheldFile) -> None:
    file.sha256, file.takedown_reason = withheld.sha256, withheld.reason
    file.taken_down_at = timezone.now()
    file.save()
