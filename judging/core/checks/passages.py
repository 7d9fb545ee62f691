"""The parts of a text that a check has found."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Passage:
    """`text[start:end]` of the checked text, and what it matched."""

    start: int
    end: int
    note: str = ""


def joined(passages: Iterable[Passage]) -> list[Passage]:
    """The passages in order. Overlapping passages with the same note are merged."""
    merged: list[Passage] = []
    latest: dict[str, int] = {}
    for passage in sorted(passages):
        at = latest.get(passage.note)
        if at is not None and passage.start <= merged[at].end:
            merged[at] = Passage(merged[at].start, max(merged[at].end, passage.end), passage.note)
        else:
            latest[passage.note] = len(merged)
            merged.append(passage)
    return merged
