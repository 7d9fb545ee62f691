"""The cells that two judges both decided. They are counted, and only one page of them is built."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from judging.core.verdicts import Outcome
from leaderboard.display.claim_index import ClaimIndex
from leaderboard.models.boards import OUTCOME_LETTERS

Outcomes = tuple[Outcome, Outcome]

# A cell's kind is the position here of its outcomes under the first and the second judge.
KINDS: list[Outcomes] = list(product(Outcome, Outcome))
_NUMBERED = {ord(OUTCOME_LETTERS[outcome]): number for number, outcome in enumerate(Outcome)}


@dataclass(frozen=True)
class Cell:
    entry: int  # its position in the letters given
    claim: int  # its position in the first judge's version
    run: int
    outcomes: Outcomes


class JudgedTwice:
    def __init__(
        self, letters: Sequence[tuple[list[str], list[str]]], first: ClaimIndex, second: ClaimIndex
    ) -> None:
        """`letters` has each entry's `Score.letters` under the first and the second judge."""
        self._letters = letters
        # Across versions, only unchanged claims are the same claim.
        places = {pk: position for position, pk in enumerate(second.ids)}
        shared = [(here, places[pk]) for here, pk in enumerate(first.ids) if pk in places]
        self._positions = np.array(shared, dtype=np.intp).reshape(-1, 2).T
        self._counts = np.zeros((len(letters), len(KINDS)), dtype=np.intp)
        for entry, counts in enumerate(self._counts):
            counts[:] = np.bincount(self._kinds(entry).ravel(), minlength=len(KINDS))

    @property
    def totals(self) -> dict[Outcomes, int]:
        return dict(zip(KINDS, self._counts.sum(axis=0).tolist(), strict=True))

    def cells(self, kinds: list[Outcomes], numbers: Sequence[int]) -> list[Cell]:
        """The cells of these kinds are numbered from 0, by entry, claim and run."""
        wanted = [KINDS.index(kind) for kind in kinds]
        starts = np.cumsum([0, *self._counts[:, wanted].sum(axis=1)])
        entries = np.searchsorted(starts, numbers, side="right") - 1
        cells = []
        for entry in np.unique(entries).tolist():
            found = self._kinds(entry)
            own = np.array(numbers)[entries == entry] - starts[entry]
            for claim, run in np.argwhere(np.isin(found, wanted))[own].tolist():
                position = int(self._positions[0, claim])
                cells.append(Cell(entry, position, run + 1, KINDS[found[claim, run]]))
        return cells

    def _kinds(self, entry: int) -> NDArray[np.uint8]:
        """The kind of each of the entry's cells, by shared claim and run."""
        ours, theirs = (
            _numbered(runs)[positions]
            for runs, positions in zip(self._letters[entry], self._positions, strict=True)
        )
        return ours * np.uint8(len(Outcome)) + theirs


def _numbered(runs: list[str]) -> NDArray[np.uint8]:
    outcomes = np.frombuffer("".join(runs).translate(_NUMBERED).encode(), dtype=np.uint8)
    return outcomes.reshape(len(runs), -1).T
