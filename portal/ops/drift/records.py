"""Differences in what should never change: files, claims, labels and verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.core.files.storage import default_storage

from judging import books, claimsets, storage
from judging.core.digests import mint_label
from judging.core.verdicts import majority
from judging.models import Book, ClaimSet, Ruling, StoredFile, Verdict, Vote
from judging.models.statements import SourcePack, Statement, StatementLabel
from judging.statements.labels import copy_latest
from leaderboard.models import Attachment, Run


def in_files(checked: Counter[str]) -> Iterator[str]:
    stored_books = Book.objects.stored()
    attachments = Attachment.objects.stored()
    # Each row is looked for again before it is reported: it may just have been taken down.
    for book in stored_books.order_by("pk").iterator(20):
        checked["books"] += 1
        if (damage := books.find_damage(book)) and stored_books.filter(pk=book.pk).exists():
            yield damage
    for attachment in attachments.iterator():
        checked["attachments"] += 1
        if (damage := _damage(attachment)) and attachments.filter(pk=attachment.pk).exists():
            yield f"The stored file {attachment.storage_name} {damage}."
    for pack in (packs := SourcePack.objects.stored()).iterator():
        checked["source packs"] += 1
        if (damage := _damage(pack)) and packs.filter(pk=pack.pk).exists():
            yield f"The stored file {pack.storage_name} {damage}. Upload the sources again."
    name = stored_books.values_list("storage_name", flat=True).last()
    is_public = getattr(default_storage, "is_public", None)
    if name and is_public and is_public(name):
        yield "The bucket lets anyone read books without a key. Remove its public access."


def _damage(file: StoredFile) -> str:
    try:
        digest = storage.stored_digest(file.storage_name)
    except FileNotFoundError:
        return "is missing"
    return "" if digest == file.sha256 else "no longer matches its hash"


def in_claim_sets(checked: Counter[str]) -> Iterator[str]:
    for claim_set in ClaimSet.objects.exclude(released_at=None).select_related("benchmark"):
        checked["claim sets"] += 1
        if not claimsets.is_intact(claim_set):
            yield f"{claim_set.benchmark}, {claim_set}: the claims no longer match their digest."


def in_labels() -> Iterator[str]:
    """This would find a book that was scored under another book's label."""
    runs = Run.objects.values_list("entry__nonce", "entry_id", "number", "book__label")
    for nonce, entry_id, number, label in runs.iterator():
        if label != mint_label(nonce, str(entry_id), number):
            yield f"Book {label} has the wrong label for run {number} of entry {entry_id}."


def in_statements() -> Iterator[str]:
    standing = defaultdict(list)
    for label in StatementLabel.objects.standing():
        standing[label.statement_id].append(label)
    rows = Statement.objects.values_list("pk", "book__label", "ruled_value", "labelled_value")
    for pk, book, *stored in rows.iterator():
        copy_latest(latest := Statement(), standing.get(pk, []))
        if stored != [latest.ruled_value, latest.labelled_value]:
            yield f"Book {book}, statement {pk}: its ruling or label is not the latest on record."


def in_verdicts(checked: Counter[str]) -> Iterator[str]:
    ruled = dict(Ruling.objects.order_by("sequence").values_list("verdict_id", "value"))
    for book_id, label in Book.objects.order_by("pk").values_list("pk", "label"):
        votes = defaultdict(list)
        for pk, vote in Vote.objects.filter(verdict__book=book_id).values_list("verdict", "value"):
            votes[pk].append(vote)
        cells = Verdict.objects.filter(book=book_id)
        rows = cells.values_list("pk", "claim__code", "judge__name", "value", "ruled_value")
        for pk, code, judge, value, ruled_value in rows:
            checked["verdicts"] += bool(value)
            cell = f"Book {label}, claim {code}, judge {judge}"
            voted = majority(votes[pk]) if votes[pk] else "nothing"
            if value and value != voted:
                yield f"{cell}: the verdict is {value}, but its votes give {voted}."
            if ruled_value != ruled.get(pk, ""):
                yield f"{cell}: the stored ruling is not the latest one on record."
