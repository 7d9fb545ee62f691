"""The mask that hides an entry's declared names from staff until it is unsealed."""

from collections.abc import Iterable

from judging import claimsets
from judging.core.masking import Mask
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.entries import declared_names
from leaderboard.models import Entry

NO_MASK = Mask([])


def mask_of(names: Iterable[str], benchmark: Benchmark) -> Mask:
    """Hides `names`, but not where they are only words that the benchmark itself uses."""
    claim_set = claimsets.current(benchmark)
    claims = claim_set.claims if claim_set else []
    wording = [part for claim in claims for part in (claim.text, *claim.points)]
    return Mask(names, vocabulary=" ".join([benchmark.name, benchmark.slug, *wording]))


def mask_for(entry: Entry) -> Mask:
    return mask_of(declared_names(entry), entry.benchmark)


def mask_seen_by(viewer: Viewer, entry: Entry) -> Mask:
    """The mask to apply for this viewer: one that hides nothing, if they may know who submitted."""
    return NO_MASK if viewer.sight(entry).identity else mask_for(entry)
