"""What a vote can say, and how votes become a verdict."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum


class Outcome(StrEnum):
    """Listed best to worst; only `correct` counts towards recall."""

    CORRECT = "correct"
    PARTIAL = "partial"
    MISSING = "missing"
    CONTRADICTED = "contradicted"


def majority(votes: Iterable[str]) -> Outcome:
    """The most frequent vote; a tie goes to the worse outcome."""
    counts = Counter(map(Outcome, votes))
    if not counts:
        raise ValueError("A verdict needs at least one vote.")
    return max(reversed(Outcome), key=counts.__getitem__)
