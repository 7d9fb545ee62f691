"""How well a book matches one claim: the matches, and the features that decide the verdict."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from judging.core.claims import ClaimSpec
from judging.core.offline.index import BookIndex, Match

# Counted in terms on each side: about a long sentence for a point, and a paragraph for a claim.
_POINT_REACH = 15
_CLAIM_REACH = 40
# About twenty rare terms. A longer claim gets no extra credit for its length.
_FULL_WEIGHT = 150.0

# These bounds are not fitted. They keep verdicts sensible on claims unlike the training claims.
_LEAST_OF_EACH_POINT = 0.15
# Unrelated text reaches about a third by chance.
_ABOVE_CHANCE = 0.39
_NEARLY_VERBATIM = 0.85


class Features(NamedTuple):
    point_share: float
    claim_share: float
    claim_weight: float
    # One divided by the number of points: each extra point is one more thing to get wrong.
    simplicity: float


@dataclass(frozen=True)
class Evidence:
    points: tuple[Match, ...]
    whole: Match

    @property
    def features(self) -> Features:
        return Features(
            point_share=fmean(match.share for match in self.points),
            claim_share=self.whole.share,
            claim_weight=math.log1p(min(self.whole.weight, _FULL_WEIGHT)),
            simplicity=1 / len(self.points),
        )

    @property
    def too_thin(self) -> bool:
        """A point is absent or all matches are weak. This overrides the fit: not correct."""
        shares = [match.share for match in self.points]
        faint = max(fmean(shares), self.whole.share) < _ABOVE_CHANCE
        return faint or min(shares) < _LEAST_OF_EACH_POINT

    @property
    def verbatim(self) -> bool:
        """Every point appears almost word for word. This overrides the fit: correct."""
        return all(match.share >= _NEARLY_VERBATIM for match in self.points)


def gather(index: BookIndex, claim: ClaimSpec) -> Evidence:
    """Match each point, then the claim as a whole. A claim without points is its own point."""
    whole = " ".join((claim.text, *claim.points)).strip() or claim.rubric
    return Evidence(
        points=tuple(index.best_match(point, _POINT_REACH) for point in claim.points or (whole,)),
        whole=index.best_match(whole, _CLAIM_REACH),
    )
