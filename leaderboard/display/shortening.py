"""Keeping a page small, however many entries, claims or groups its board has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from judging.models import ClaimSet
from leaderboard.access import Viewer
from leaderboard.models import Score
from leaderboard.scores import strata

_T = TypeVar("_T")

MOST_NAMED = 50
_MOST_GROUPS = 30


def evenly(items: Sequence[_T], most: int) -> list[_T]:
    """At most `most` of the items, evenly spaced from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]


@dataclass(frozen=True)
class ShownDimension(strata.Dimension):
    omitted_groups: int


def shown_strata(claim_set: ClaimSet, scores: list[Score], viewer: Viewer) -> list[ShownDimension]:
    """Each stratum with its largest groups. The API gives them all."""
    return [
        ShownDimension(
            each.name,
            each.groups[:_MOST_GROUPS],
            each.hidden_groups,
            description=each.description,
            omitted_groups=len(each.groups[_MOST_GROUPS:]),
        )
        for each in strata.dimensions(claim_set, scores, viewer)
    ]
