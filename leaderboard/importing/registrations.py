"""Keeping what an exported entry had registered. This site did not witness it."""

from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.models import Entry, Registration


def store_exported(entry: Entry, folder: EntryFolder, *, is_new: bool) -> bool:
    """Returns whether anything changed. Importing again can erase texts, but never changes them."""
    if not (entry.is_imported and folder.provenance):
        return False
    given, others = folder.provenance.registration, folder.provenance.other_registrations
    if entry.registration:
        is_redacted_since = bool(given and given.redacted and not entry.registration.erased_at)
        if is_redacted_since:
            Registration.objects.filter(entry=entry).erase_texts()
        return is_redacted_since
    # The ledger has fixed what an entry was published with.
    if not (is_new and (given or others)):
        return False
    if given:
        entry.registration = Registration.objects.create(
            id=entry.pk,
            benchmark=entry.benchmark,
            created_at=given.at,
            better_than=given.better_than or "",
            erased_at=entry.created_at if given.redacted else None,
            **given.model_dump(exclude={"at", "better_than", "redacted", "checks"}),
        )
    entry.other_registrations = others.model_dump() if others else None
    entry.save(update_fields=["registration", "other_registrations"])
    return True
