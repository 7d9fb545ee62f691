"""What a check points at."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Passage:
    """`text[start:end]` of the checked text, and what it matched."""

    start: int
    end: int
    note: str = ""


def joined(passages: Iterable[Passage]) -> list[Passage]:
    """In order, with overlapping passages of the same note made one."""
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
