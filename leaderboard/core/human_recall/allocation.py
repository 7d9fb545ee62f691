"""How many items to draw from each stratum.

It never looks at answers. Drawing more where the first answers differed would favour strata whose
first answers agreed by chance, and so bias the estimate.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Outlook:
    """A stratum before a draw."""

    size: int
    expected: float  # its share of yeses; a wrong value costs width, but causes no bias
    drawn: int = 0  # in earlier rounds

    def variance(self, drawn: int) -> float:
        """Of the stratum's total under Jeffreys' prior, if the share is as expected."""
        share = (drawn * self.expected + 0.5) / (drawn + 1)
        return (self.size - drawn) * (self.size + 1) * share * (1 - share) / (drawn + 2)


@dataclass(frozen=True)
class Allocation:
    counts: tuple[int, ...]  # new items, for each stratum
    margin: float  # the expected half width of the 95% interval, as a share


def allocations(strata: Sequence[Outlook]) -> Iterator[Allocation]:
    """From one item in each stratum to all items. Each step adds the one that helps most."""
    size = sum(each.size for each in strata)
    drawn = [max(each.drawn, 1) for each in strata]

    def gain(at: int) -> float:
        return strata[at].variance(drawn[at]) - strata[at].variance(drawn[at] + 1)

    while True:
        pairs = list(zip(strata, drawn, strict=True))
        margin = 1.96 * math.sqrt(sum(each.variance(count) for each, count in pairs)) / size
        yield Allocation(tuple(count - each.drawn for each, count in pairs), margin)
        unfinished = [at for at, (each, count) in enumerate(pairs) if count < each.size]
        if not unfinished:
            return
        drawn[max(unfinished, key=gain)] += 1


def allocate(strata: Sequence[Outlook], margin: float) -> Allocation:
    """The fewest items that are expected to give this margin."""
    return next(each for each in allocations(strata) if each.margin <= margin)
