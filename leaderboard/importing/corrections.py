"""Corrections of metadata in an import: it brings those of an export, and undoes none made here."""

from dataclasses import replace

from judging.core.humanize import listed
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.uploads.metadata import RUN_FIELDS
from leaderboard.entries import metadata_of
from leaderboard.models import Entry


def keep_corrected(entry: Entry, folder: EntryFolder) -> list[str]:
    """Put in the folder's metadata what was corrected since it was written. Returns warnings."""
    known = {each.at for each in folder.provenance.corrections} if folder.provenance else set()
    since = entry.corrections.exclude(created_at__in=known) if entry.is_imported else []
    keys = sorted({change["key"] for correction in since for change in correction.changes})
    if not keys:
        return []
    stored, runs, kept = metadata_of(entry), entry.runs.count(), {}
    for key in keys:
        value, given = getattr(stored, key), getattr(folder.metadata, key)
        if key in RUN_FIELDS and given[runs:]:  # the import adds runs
            value = (value or (None,) * runs) + given[runs:]
        if value != given and (given or key != "contact"):  # exports leave the contact out
            kept[key] = value
    folder.metadata = replace(folder.metadata, **kept)
    warning = f"{entry.slug} keeps its corrected {listed(list(kept))}, though the import differs."
    return [warning] if kept else []


def store_exported(entry: Entry, folder: EntryFolder) -> bool:
    """Store the export's corrections that the entry lacks, and return whether there were any."""
    if not (entry.is_imported and folder.provenance and folder.provenance.corrections):
        return False
    stored = set(entry.corrections.values_list("created_at", flat=True))
    new = [each for each in folder.provenance.corrections if each.at not in stored]
    for each in new:
        changes = [change.model_dump() for change in each.changes]
        entry.corrections.create(
            changes=changes, reason=each.reason, created_at=each.at, after_publication=True
        )
    return bool(new)
