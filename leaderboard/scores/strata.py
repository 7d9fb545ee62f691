"""A board's strata, as far as a viewer may see them."""

from dataclasses import dataclass

from judging.models import ClaimSet
from leaderboard.access import Viewer
from leaderboard.core.stats import scoring
from leaderboard.core.stats.scoring import Stratum
from leaderboard.models import Score

# In a smaller group, one claim moves the figure by more than ten points.
SMALL_GROUP = 10


@dataclass(frozen=True)
class Group:
    name: str
    claims: int
    recalls: list[float]  # one for each score asked about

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

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @property
    def has_small_group(self) -> bool:
        return any(group.is_small for group in self.groups)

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
        groups = [
            Group(group, stratum.claims, [each[name][group].mean_recall for each in by_score])
            for group, stratum in sorted(found.items(), key=lambda item: -item[1].claims)
            if viewer.sees_stratum(claim_set.benchmark, stratum.claims)
        ]
        return Dimension(name, groups, hidden_groups=len(found) - len(groups))

    return [dimension(name, found) for name, found in by_score[0].items() if found]
