"""Find the stretch of a book that holds most of a statement's terms."""

import math
from array import array
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from judging.core.offline.terms import is_figure, read_terms

# A short book is weighed as if it had this many terms: it is too small to show what is common.
_SHORTEST_SAMPLE = 4000
# A term counts for less once it comes more often than once in this many.
_RARE_SPACING = 1500

Positions = NDArray[np.int64]


@dataclass(frozen=True)
class Match:
    """How much of a statement stands together in one place, from 0 to 1, and where."""

    share: float = 0.0
    figure_share: float | None = None
    terms_found: int = 0
    start: int = 0
    end: int = 0


class BookIndex:
    """Where each term stands in one book. Distances count terms, never lines."""

    def __init__(self, text: str) -> None:
        self._starts, self._ends = array("q"), array("q")
        positions: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        for position, (key, start, end) in enumerate(read_terms(text)):
            positions[key].append(position)
            self._starts.append(start)
            self._ends.append(end)
        self._positions = dict(positions)

    def best_match(self, statement: str, reach: int) -> Match:
        """The best window. A term counts fully within `reach` of its centre, and fades by twice that."""
        weights = {term.key: self._weight(term.key) for term in read_terms(statement)}
        figures = sum(weight for key, weight in weights.items() if is_figure(key))
        present = {
            key: np.asarray(self._positions[key]) for key in weights if key in self._positions
        }
        if not present:
            return Match(figure_share=0.0 if figures else None)

        centres = np.unique(np.concatenate(list(present.values())))
        totals = np.zeros(len(centres))
        for key, positions in present.items():
            distances = np.abs(_nearest(positions, centres) - centres)
            # Among equal windows the tightest makes the best quote.
            totals += weights[key] * (
                _closeness(distances, reach) - 1e-6 * distances.clip(0, reach)
            )
        centre = centres[[int(totals.round(9).argmax())]]

        nearest = {key: _nearest(positions, centre) for key, positions in present.items()}
        credit = {
            key: weights[key] * float(_closeness(np.abs(position - centre), reach)[0])
            for key, position in nearest.items()
        }
        found = [int(nearest[key][0]) for key in credit if credit[key] > 0]
        figure_credit = sum(value for key, value in credit.items() if is_figure(key))
        return Match(
            share=sum(credit.values()) / sum(weights.values()),
            figure_share=figure_credit / figures if figures else None,
            terms_found=len(found),
            start=self._starts[min(found)],
            end=self._ends[max(found)],
        )

    def _weight(self, key: str) -> float:
        """Terms that this book uses everywhere say little about any one passage."""
        rate = len(self._positions.get(key, ())) / max(len(self._starts), _SHORTEST_SAMPLE)
        return -math.log(min(rate + 1 / _RARE_SPACING, 0.5))


def _nearest(positions: Positions, centres: Positions) -> Positions:
    """For each centre, the closest of the sorted `positions`."""
    following = np.searchsorted(positions, centres)
    before = positions[np.maximum(following - 1, 0)]
    after = positions[np.minimum(following, len(positions) - 1)]
    return np.where(np.abs(centres - before) <= np.abs(after - centres), before, after)


def _closeness(distances: Positions, reach: int) -> NDArray[np.float64]:
    return np.clip(2.0 - distances / reach, 0.0, 1.0)
