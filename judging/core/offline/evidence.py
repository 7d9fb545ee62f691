"""What a book holds of one claim, as matches and as the few numbers that the verdict weighs."""

from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from judging.core.claims import ClaimSpec
from judging.core.offline.index import BookIndex, Match

# In terms to either side: about a long sentence for a point, and a paragraph for a whole claim.
_POINT_REACH = 15
_CLAIM_REACH = 40


class Features(NamedTuple):
    mean_point: float
    weakest_point: float
    whole_claim: float


@dataclass(frozen=True)
class Evidence:
    points: tuple[Match, ...]
    whole: Match

    @property
    def features(self) -> Features:
        shares = [match.share for match in self.points]
        return Features(fmean(shares), min(shares), self.whole.share)


def gather(index: BookIndex, claim: ClaimSpec) -> Evidence:
    """Match each point, then the claim as a whole. A claim without points is its own point."""
    whole = " ".join((claim.text, *claim.points)).strip() or claim.rubric
    return Evidence(
        points=tuple(index.best_match(point, _POINT_REACH) for point in claim.points or (whole,)),
        whole=index.best_match(whole, _CLAIM_REACH),
    )
