"""Correcting a submission's metadata from a page or the API, with its warnings kept true."""

from collections.abc import Mapping

from django.db import transaction

from leaderboard.access import Viewer
from leaderboard.entries import metadata_of
from leaderboard.models import Correction, Entry
from leaderboard.workflow import correct_metadata
from portal.submissions.upload.form_overrides import is_about_metadata, metadata_warnings


@transaction.atomic
def correct(
    entry: Entry, by: Viewer, typed: Mapping[str, object], reason: str = ""
) -> Correction | None:
    correction = correct_metadata.correct(entry, by, typed, reason)
    if correction and entry.team:
        texts = {run.file_name: run.book.text for run in entry.runs.select_related("book")}
        entry.warnings = [
            *(warning for warning in entry.warnings if not is_about_metadata(warning)),
            *metadata_warnings(metadata_of(entry), texts, entry.benchmark, entry.team.name),
        ]
        entry.save(update_fields=["warnings"])
    return correction
