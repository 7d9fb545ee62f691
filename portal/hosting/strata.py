"""A preview of how each tag would break the results down."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from judging.models import ClaimSet
from leaderboard.access import SMALLEST_SEALED_STRATUM


@dataclass(frozen=True)
class Group:
    name: str
    claims: int

    @property
    def is_small(self) -> bool:
        return self.claims < SMALLEST_SEALED_STRATUM


@dataclass(frozen=True)
class Tag:
    name: str
    groups: list[Group]
    untagged: int
    is_stratum: bool


def preview(claim_set: ClaimSet) -> list[Tag]:
    """Every tag, with the strata first and in their order. Groups are sorted largest first."""
    sizes: dict[str, Counter[str]] = defaultdict(Counter)
    for item in claim_set.listing:
        for name, group in item.tags.items():
            sizes[name][group] += 1
    chosen = [name for name in claim_set.strata if name in sizes]
    return [
        Tag(
            name,
            [Group(*group) for group in sizes[name].most_common()],
            untagged=len(claim_set.listing) - sizes[name].total(),
            is_stratum=name in chosen,
        )
        for name in chosen + sorted(sizes.keys() - chosen)
    ]
