"""The mask that hides an entry's declared names from staff while it is blind."""

from collections.abc import Iterable

from judging import claimsets
from judging.core.masking.mask import Mask
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.entries import declared_names
from leaderboard.models import Entry

NO_MASK = Mask([])


def vocabulary_of(benchmark: Benchmark) -> str:
    """The benchmark's own words. Any book may use them, so they do not identify a submitter."""
    claim_set = claimsets.current(benchmark)
    claims = claim_set.claims if claim_set else []
    wording = [part for claim in claims for part in (claim.text, *claim.points)]
    return " ".join([benchmark.name, benchmark.slug, *wording])


def mask_of(names: Iterable[str], benchmark: Benchmark) -> Mask:
    return Mask(names, vocabulary=vocabulary_of(benchmark))


def mask_for(entry: Entry) -> Mask:
    return mask_of(declared_names(entry), entry.benchmark)


def mask_seen_by(viewer: Viewer, entry: Entry) -> Mask:
    """The mask for this viewer. It hides nothing if they may know who submitted the entry."""
    return NO_MASK if viewer.sight(entry).identity else mask_for(entry)
