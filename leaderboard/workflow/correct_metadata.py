"""Correcting an entry's metadata. Its team does so before publication, and a maintainer after."""

from collections.abc import Mapping

from django.db import transaction

from judging import audit, benchmarks
from judging.core.errors import Conflict, InputError, NotAllowed, Problem
from judging.core.formats.text import storable
from judging.core.redacting import holds_canary
from leaderboard import entries
from leaderboard.access import Viewer
from leaderboard.core.uploads.corrections import changes_to
from leaderboard.core.uploads.metadata import Metadata
from leaderboard.ledger import record
from leaderboard.models import Correction, Entry
from leaderboard.workflow.publish import lock_entry

# Every earlier name joins the entry's mask, and each correction runs the checks again.
MOST_BY_A_TEAM = 50


def is_teams_to_correct(entry: Entry, by: Viewer) -> bool:
    return by.owns(entry) and entry.published_at is None


def require_corrector(entry: Entry, by: Viewer) -> None:
    if is_teams_to_correct(entry, by):
        return
    if entry.published_at and not by.maintains(entry.benchmark):
        raise NotAllowed("This entry has been published, so only a maintainer can correct it.")
    if not (by.maintains(entry.benchmark) and by.sight(entry).identity):
        raise NotAllowed(
            "Only the team can correct this submission. A maintainer can once review is closed."
        )


@transaction.atomic
def correct(
    entry: Entry, by: Viewer, typed: Mapping[str, object], reason: str = ""
) -> Correction | None:
    """Change the metadata keys in `typed`. Returns None if they already have those values."""
    lock_entry(entry)
    require_corrector(entry, by)
    if entry.deleted_at:
        raise Conflict("This submission has been deleted.")
    before = entries.metadata_of(entry)
    after, changes = changes_to(before, typed, entry.runs.count())
    if not changes:
        return None
    if by_team := is_teams_to_correct(entry, by):
        if entry.corrections.count() >= MOST_BY_A_TEAM:
            raise Conflict(
                f"A team can correct a submission {MOST_BY_A_TEAM} times. Ask a maintainer."
            )
        reason = storable(reason).strip()
    else:
        reason = audit.public_reason(reason, "A maintainer's correction", entry.benchmark)
        # A team is not told this: the checks flag it instead.
        if leaks := [c["key"] for c in changes if holds_canary(c["after"], entry.benchmark.canary)]:
            cause = "This will be public. Remove the canary from it."
            raise InputError(Problem(cause, place=key) for key in leaks)
    _save(entry, after)
    correction = entry.corrections.create(
        changes=changes,
        reason=reason,
        actor_id=by.user.pk if by.user else None,
        after_publication=entry.published_at is not None,
    )
    record.correction(entry, is_public=any(change["key"] != "contact" for change in changes))
    audit.record(
        "entry.corrected" if by_team else "entry.corrected_by_maintainer",
        entry,
        benchmark=entry.benchmark,
        actor=by.user,
        reason=reason,
        keys=[change["key"] for change in changes],
    )
    entries.start_checks(entry)
    return correction


def _save(entry: Entry, metadata: Metadata) -> None:
    for field in entries.TEXT_FIELDS:
        setattr(entry, field, getattr(metadata, field))
    entry.total_cost = entries.total_cost(metadata)
    # Once there can be links to the slug, it stays. Until then it follows the name.
    if entry.published_at is None and not entry.is_imported:
        entry.slug = entries.slug_for(metadata, entry.pk)
    # Not the whole row: reading a verdict sets `charged_at` without the benchmark's lock.
    entry.save(update_fields=[*entries.TEXT_FIELDS, "total_cost", "slug"])
    for run in entry.runs.all():
        entry.runs.filter(pk=run.pk).update(**entries.reported_for(metadata, run.number))
    if entry.is_published:
        benchmarks.touch(entry.benchmark)
