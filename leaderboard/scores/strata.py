"""A board's strata, as far as a viewer may see them."""

from dataclasses import dataclass, field
from typing import Any

from judging.models import Benchmark, ClaimSet
from leaderboard.access import Viewer
from leaderboard.core.stats import scoring
from leaderboard.core.stats.measures import published_groups
from leaderboard.core.stats.scoring import Stratum
from leaderboard.models import Score

# In a smaller group, one claim moves the figure by more than ten points.
SMALL_GROUP = 10


@dataclass(frozen=True)
class Group:
    name: str
    claims: int
    recalls: list[float]  # one for each score asked about
    description: str = field(default="", kw_only=True)

    @property
    def is_small(self) -> bool:
        return self.claims < SMALL_GROUP

    @property
    def pooled(self) -> float:
        return sum(self.recalls) / len(self.recalls)


@dataclass(frozen=True)
class Dimension:
    name: str
    groups: list[Group]
    hidden_groups: int
    description: str = field(default="", kw_only=True)

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @property
    def has_small_group(self) -> bool:
        return any(group.is_small for group in self.groups)

    @property
    def described_groups(self) -> list[Group]:
        return [group for group in self.groups if group.description]

    @property
    def rows(self) -> list[tuple[float, ...]]:
        """For each score, its recall in each group."""
        return list(zip(*(group.recalls for group in self.groups), strict=True))


def dimensions(claim_set: ClaimSet, scores: list[Score], viewer: Viewer) -> list[Dimension]:
    """Each stratum's groups, largest first, with the mean recall of each of `scores`."""
    if not scores:
        return []
    tags = claim_set.tags
    by_score = [scoring.strata(score.tally, tags, claim_set.strata) for score in scores]

    def dimension(name: str, found: dict[str, Stratum]) -> Dimension:
        described = claim_set.benchmark.strata_descriptions.get(name, {})
        sizes = {group: stratum.claims for group, stratum in found.items()}
        groups = [
            Group(
                group,
                sizes[group],
                [each[name][group].mean_recall for each in by_score],
                description=described.get("groups", {}).get(group, ""),
            )
            for group in _visible(sizes, len(tags), claim_set.benchmark, viewer)
        ]
        hidden = len(found) - len(groups)
        return Dimension(name, groups, hidden, description=described.get("description", ""))

    return [dimension(name, found) for name, found in by_score[0].items() if found]


def published(claim_set: ClaimSet, score: Score, viewer: Viewer) -> dict[str, dict[str, Any]]:
    """One score's groups as the API and the export give them, with each of its measures."""
    found = published_groups(score.tallies, claim_set.tags, claim_set.strata)
    return {
        dimension.name: {
            group.name: found[dimension.name][group.name] for group in dimension.groups
        }
        for dimension in dimensions(claim_set, [score], viewer)
    }


def _visible(sizes: dict[str, int], claims: int, benchmark: Benchmark, viewer: Viewer) -> list[str]:
    """The groups that the viewer may see, largest first.

    The whole score minus the visible groups is the score on all the other claims. So those claims
    must make a group that the viewer could see, or else the smallest visible group joins them.
    """
    largest_first = sorted(sizes, key=lambda group: -sizes[group])
    visible = [group for group in largest_first if viewer.sees_stratum(benchmark, sizes[group])]
    rest = claims - sum(sizes[group] for group in visible)
    return visible[:-1] if rest and not viewer.sees_stratum(benchmark, rest) else visible
