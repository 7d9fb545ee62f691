"""How well two judges agree on the order of the same entries."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np


@dataclass(frozen=True)
class Concordance:
    """Counts of pairs of entries."""

    alike: int
    reversed: int
    tied: int  # under either judge
    # Kendall's tau-b; None where a judge ties every pair.
    tau: float | None

    @property
    def pairs(self) -> int:
        return self.alike + self.reversed + self.tied


def concordance(first: Sequence[float], second: Sequence[float]) -> Concordance:
    pairs = np.triu_indices(len(first), 1)
    a, b = (np.sign(np.subtract.outer(scores, scores)[pairs]) for scores in (first, second))
    alike, reversed_ = int((a * b > 0).sum()), int((a * b < 0).sum())
    scale = sqrt(int(np.count_nonzero(a)) * int(np.count_nonzero(b)))
    tau = (alike - reversed_) / scale if scale else None
    return Concordance(alike, reversed_, len(a) - alike - reversed_, tau)
