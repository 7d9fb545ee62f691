"""The mask that hides an entry's declared names from staff while it is blind."""

from collections.abc import Iterable, Sequence

from django.contrib.auth import get_user_model
from django.db.models import Q

from judging import claimsets
from judging.core.masking.mask import Mask
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.display.copies import sharing_text_with
from leaderboard.entries import declared_names, earlier_values
from leaderboard.models import Entry, Membership

NO_MASK = Mask([])


def vocabulary_of(benchmark: Benchmark) -> str:
    """The benchmark's own words. Any book may use them, so they do not identify a submitter."""
    claim_set = claimsets.current(benchmark)
    claims = claim_set.claims if claim_set else []
    wording = [part for claim in claims for part in (claim.text, *claim.points)]
    return " ".join([benchmark.name, benchmark.slug, *wording])


def mask_of(names: Iterable[str], benchmark: Benchmark) -> Mask:
    return Mask(names, vocabulary=vocabulary_of(benchmark))


def emails_of(entries: Sequence[Entry]) -> list[str]:
    """The addresses of the teams' members and uploaders, now and at the upload."""
    members = Membership.objects.filter(team__in={entry.team_id for entry in entries})
    uploaders = Q(pk__in={entry.uploader_id for entry in entries}, is_active=True)
    people = get_user_model().objects.filter(Q(pk__in=members.values("user")) | uploaders)
    earlier = (email for entry in entries for email in entry.team_emails)
    return sorted({*people.values_list("email", flat=True), *earlier})


def mask_of_entries(entries: Sequence[Entry], more_names: Iterable[str] = ()) -> Mask:
    """Hides all that these entries, of one benchmark, declare."""
    if not entries:
        return NO_MASK
    names = [name for entry in entries for name in declared_names(entry)]
    details = [
        *(each for e in entries for each in (e.version, e.effort, e.environment_mode)),
        *(v for e in entries for v in earlier_values(e, "version", "effort", "environment_mode")),
        *emails_of(entries),
    ]
    vocabulary = vocabulary_of(entries[0].benchmark)
    return Mask([*names, *more_names], vocabulary=vocabulary, details=details)


def mask_for(entry: Entry, more_names: Iterable[str] = ()) -> Mask:
    """Hides the entry's own names, and those of every entry that it shares text with."""
    return mask_of_entries([entry, *sharing_text_with(entry)], more_names)


def mask_seen_by(viewer: Viewer, entry: Entry) -> Mask:
    """The mask for this viewer. After a reveal, it still hides other teams that are blind."""
    if not viewer.sight(entry).identity:
        return mask_for(entry)
    is_public = entry.is_published and not entry.benchmark.is_sealed
    if is_public or viewer.owns(entry) or not viewer.reviews(entry.benchmark):
        return NO_MASK
    others = (other for other in sharing_text_with(entry) if other.team_id != entry.team_id)
    return mask_of_entries([other for other in others if not viewer.sight(other).identity])
