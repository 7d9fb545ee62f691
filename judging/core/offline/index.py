"""Finds the passage of a book that contains most of a statement's terms."""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from judging.core.offline.terms import is_figure, number_of, read_terms

# A short book is weighed as if it had this many terms: it is too small to show what is common.
_SHORTEST_SAMPLE = 4000
# A term counts for less if it appears more often than once in this many terms.
_RARE_SPACING = 1500
_FIGURE_BONUS = 1.5

Positions = NDArray[np.int64]


@dataclass(frozen=True)
class Match:
    """A passage, with the weight of the statement's terms in it and their share of the total."""

    weight: float = 0.0
    share: float = 0.0
    start: int = 0
    end: int = 0


class BookIndex:
    """Where each term appears in one book. Distances are counted in terms, not lines."""

    def __init__(self, text: str) -> None:
        self._starts, self._ends = array("q"), array("q")
        positions: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        for position, (key, start, end) in enumerate(read_terms(text)):
            positions[key].append(position)
            self._starts.append(start)
            self._ends.append(end)
        self._positions = dict(positions)
        self._numbers = sorted(
            (number, key) for key in positions if (number := number_of(key)) is not None
        )

    def best_match(self, statement: str, reach: int) -> Match:
        """The best window. Terms count fully within `reach` of its centre, then fade to zero."""
        places = {term.key: self._places(term.key) for term in read_terms(statement)}
        weights = {key: self._weight(key, len(found)) for key, found in places.items()}
        present = {key: found for key, found in places.items() if len(found)}
        if not present:
            return Match()

        centres = np.unique(np.concatenate(list(present.values())))
        totals, spreads = np.zeros(len(centres)), np.zeros(len(centres), dtype=np.int64)
        for key, found in present.items():
            distances = np.abs(_nearest(found, centres) - centres)
            totals += weights[key] * np.clip(2.0 - distances / reach, 0.0, 1.0)
            spreads += np.minimum(distances, reach)
        # Among equally good windows, the narrowest makes the best quote.
        equals = np.flatnonzero(totals >= totals.max() - 1e-9)
        best = equals[spreads[equals].argmin()]

        nearest = [int(_nearest(found, centres[[best]])[0]) for found in present.values()]
        core = [position for position in nearest if abs(position - centres[best]) <= reach]
        weight = float(totals[best])
        share = weight / sum(weights.values())
        return Match(weight, share, self._starts[min(core)], self._ends[max(core)])

    def _places(self, key: str) -> Positions:
        """Where a term appears. A rounded number also matches the exact values that round to it."""
        keys = [key]
        if (number := number_of(key)) is not None and (slack := _rounding_slack(number)):
            low = bisect_left(self._numbers, number - slack, key=itemgetter(0))
            high = bisect_right(self._numbers, number + slack, key=itemgetter(0))
            keys = [near for _, near in self._numbers[low:high]]
        places = chain.from_iterable(self._positions.get(key, ()) for key in keys)
        return np.sort(np.fromiter(places, dtype=np.int64))

    def _weight(self, key: str, count: int) -> float:
        """Terms that this book uses everywhere say little about any one passage."""
        rate = count / max(len(self._starts), _SHORTEST_SAMPLE)
        rarity = -math.log(min(rate + 1 / _RARE_SPACING, 0.5))
        return rarity * _FIGURE_BONUS if is_figure(key) else rarity


def _rounding_slack(number: float) -> float:
    """Half the last stated digit: 2,300 covers 2,284. Years and small counts are exact."""
    _, digits, exponent = Decimal(repr(number)).normalize().as_tuple()
    if len(digits) < 2 or 1900 <= number <= 2100 or (number < 100 and number.is_integer()):
        return 0.0
    return 10.0 ** int(exponent) / 2


def _nearest(positions: Positions, centres: Positions) -> Positions:
    """For each centre, the closest of the sorted `positions`."""
    following = np.searchsorted(positions, centres)
    before = positions[np.maximum(following - 1, 0)]
    after = positions[np.minimum(following, len(positions) - 1)]
    return np.where(np.abs(centres - before) <= np.abs(after - centres), before, after)
