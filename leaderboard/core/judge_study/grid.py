"""Every judge's verdicts on the rated cells, as arrays of correct or not."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from judging.core.verdicts import Outcome, majority

# One judge's votes on one cell, in the order of their passes. Empty if it has no verdict there.
Votes = tuple[str, ...]
Flags = NDArray[np.bool_]


@lru_cache(maxsize=4096)
def verdict_of(votes: Votes) -> Outcome:
    return majority(votes)


@dataclass(frozen=True)
class Grid:
    """`claims` and `rated` have an item for each cell. The others have a row for each judge."""

    claims: Sequence[str]
    rated: Flags  # the raters call it correct
    judged: Flags  # the judge has a verdict
    credited: Flags  # that verdict is `correct`

    @classmethod
    def of(
        cls, claims: Sequence[str], ratings: Sequence[str], judges: Sequence[Sequence[Votes]]
    ) -> "Grid":
        shape = len(judges), len(ratings)
        rated = np.array([rating == Outcome.CORRECT for rating in ratings], dtype=bool)
        judged = np.array([list(map(bool, votes)) for votes in judges], dtype=bool)
        credited = np.array([are_correct(votes) for votes in judges], dtype=bool)
        return cls(claims, rated, judged.reshape(shape), credited.reshape(shape))

    @property
    def false_credits(self) -> Flags:
        return self.credited & ~self.rated

    @property
    def false_misses(self) -> Flags:
        return self.judged & ~self.credited & self.rated

    @property
    def wrong(self) -> Flags:
        return self.false_credits | self.false_misses


def are_correct(cells: Sequence[Votes], passes: int | None = None) -> list[bool]:
    """Whether the majority of each cell's votes, or of its first `passes` votes, is `correct`."""
    return [bool(votes) and verdict_of(votes[:passes]) is Outcome.CORRECT for votes in cells]


def two_by_two(rated: Flags, credited: Flags) -> Flags:
    """Which of kappa's four counts each cell adds to, along a new first axis."""
    return np.array([rated & credited, rated & ~credited, ~rated & credited, ~rated & ~credited])
