"""Finding text that repeats the wording of several claims or their rubrics."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from judging.core.checks.passages import Passage, joined
from judging.core.checks.wordruns import Words
from judging.core.claims import ClaimSpec

_RUN = 8
# A rubric point shorter than a run counts when it is repeated whole.
_SHORTEST_POINT = 6
_SEVERAL = 3
# A plain fact under this many words has few wordings, so an honest book may hit on the same one.
_SHORT_FACT = 16
# Trajectories can be far larger than books, so they are read in overlapping pieces.
_PIECE, _PIECE_OVERLAP = 1_000_000, 2_000


class GoldWording:
    """The word runs that appear only in the claims and their rubrics.

    It ignores evidence, traps and whatever teams were `given`, because honest books quote them.
    It also ignores stock phrases that many rubrics share.
    """

    def __init__(self, claims: Iterable[ClaimSpec], *, given: str = "") -> None:
        claims = list(claims)
        self._several = min(_SEVERAL, max(2, len(claims) - 1))
        self._most = len(claims) // 2 + 1
        self._short = {c.code for c in claims if _is_short_fact(c)}
        holders: dict[tuple[int, int], list[str]] = defaultdict(list)
        for claim in claims:
            for run in set(_own_runs(claim)):
                holders[run].append(claim.code)
        quotable = Words("\n".join([given, *(text for c in claims for text in _quotable(c))]))
        self._claim_of: dict[int, dict[int, str]] = {}
        for length in {length for length, _ in holders}:
            fair = set(quotable.runs(length).tolist())
            self._claim_of[length] = {
                run: codes[0]
                for (size, run), codes in holders.items()
                if size == length and len(codes) < _SEVERAL and run not in fair
            }

    def matches(self, text: str) -> list[Passage]:
        """Every passage that repeats a claim's wording, with the claim's id as its note."""
        return joined(
            passage
            for start in range(0, len(text), _PIECE)
            for passage in self._in_piece(text[start : start + _PIECE + _PIECE_OVERLAP], start)
        )

    def are_several(self, codes: Iterable[str]) -> bool:
        """Whether too many claims match for it to be chance."""
        found = set(codes)
        telling = found if len(found) >= self._most else found - self._short
        return len(telling) >= self._several

    def find(self, text: str) -> list[Passage]:
        """The matches, if they come from several claims."""
        passages = self.matches(text)
        return passages if self.are_several(passage.note for passage in passages) else []

    def _in_piece(self, piece: str, offset: int) -> Iterator[Passage]:
        words = Words(piece)
        for length, claim_of in self._claim_of.items():
            runs = words.runs(length)
            for at in np.flatnonzero(np.isin(runs, np.fromiter(claim_of, np.int64))).tolist():
                start, end = words.starts[at], words.ends[at + length - 1]
                yield Passage(offset + start, offset + end, claim_of[int(runs[at])])


def _is_short_fact(claim: ClaimSpec) -> bool:
    is_plain = claim.is_own_point and not (claim.rubric or claim.forbidden)
    return is_plain and len(Words(claim.text)) < _SHORT_FACT


def _own_runs(claim: ClaimSpec) -> Iterator[tuple[int, int]]:
    for text in (claim.text, claim.rubric, *claim.points, *claim.forbidden):
        words = Words(text)
        if len(words) >= _SHORTEST_POINT:
            length = min(_RUN, len(words))
            yield from ((length, run) for run in words.runs(length).tolist())


def _quotable(claim: ClaimSpec) -> Iterator[str]:
    yield from claim.traps
    for evidence in claim.evidence:
        yield from (str(evidence.get(key) or "") for key in ("excerpt", "sql"))
