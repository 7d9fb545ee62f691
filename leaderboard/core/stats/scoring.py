"""An entry's figures, and the paired comparison of two entries. Shares run from 0 to 1."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from leaderboard.core.stats.resampling import by_cluster, mean_bounds
from leaderboard.core.stats.small_samples import (
    FEWEST_DIFFERING,
    Method,
    exact_gap_interval,
    exact_interval,
)

# For each claim id, whether each run got it `correct`.
Solved = Mapping[str, Sequence[bool]]

# Rounding moves each of two scores by up to half a point. The rest allows for floats.
_ROUNDED_POINTS = 1.01


def percent(share: float) -> float:
    """A share as it is published: a percentage with one decimal, and never -0.0."""
    return round(100 * share, 1) + 0.0


@dataclass(frozen=True)
class Tally:
    """The points that `runs` runs earned on each claim, in claim id order.

    One run can earn `scale` points on a claim. So with a scale of 1, `counts` has the number of
    runs that solved it. Claims with the same number in `clusters` are resampled together.
    """

    counts: Sequence[int]
    runs: int
    scale: int = 1
    clusters: Sequence[int] | None = None

    @classmethod
    def of(cls, solved: Solved) -> "Tally":
        rows = [solved[code] for code in sorted(solved)]
        return cls([sum(row) for row in rows], len(rows[0]))

    @classmethod
    def of_runs(
        cls, runs: Sequence[Sequence[int]], scale: int, clusters: Sequence[int] | None
    ) -> "Tally":
        return cls([sum(claim) for claim in zip(*runs, strict=True)], len(runs), scale, clusters)

    @property
    def cells(self) -> int:
        return len(self.counts) * self.runs

    @property
    def full(self) -> int:
        """The highest count that a claim can have."""
        return self.runs * self.scale

    @property
    def units(self) -> int:
        """How many things are resampled: clusters, or else claims."""
        return len(self.counts if self.clusters is None else set(self.clusters))

    @property
    def mean_recall(self) -> float:
        return sum(self.counts) / (self.cells * self.scale)

    @property
    def rounding(self) -> float:
        """Shares that are this close are equal, since each score was rounded to whole points."""
        return _ROUNDED_POINTS / self.scale if self.scale > 1 else 0

    @property
    def in_every_run(self) -> "Tally":
        return Tally([int(count == self.full) for count in self.counts], 1, 1, self.clusters)

    @property
    def in_any_run(self) -> "Tally":
        return Tally([int(count > 0) for count in self.counts], 1, 1, self.clusters)

    def interval(self, method: Method = Method.SMALL_SAMPLES) -> tuple[float, float]:
        low, high = mean_bounds(self.counts, self.full, self.clusters)
        if high - low <= self.rounding and method != Method.BOOTSTRAP:
            return exact_interval(self.mean_recall, self.units)
        return low, high


@dataclass(frozen=True)
class Figures:
    run_recalls: tuple[float, ...]
    mean_recall: float
    ci95: tuple[float, float]
    pass_all: float
    pass_any: float


def figures(solved: Solved) -> Figures:
    return figures_of(Tally.of(solved), list(zip(*solved.values(), strict=True)))


def figures_of(
    tally: Tally, runs: Sequence[Sequence[int]], method: Method = Method.SMALL_SAMPLES
) -> Figures:
    """`runs` has the points that `tally` adds up."""
    return Figures(
        run_recalls=tuple(sum(run) / (len(run) * tally.scale) for run in runs),
        mean_recall=tally.mean_recall,
        ci95=tally.interval(method),
        pass_all=tally.in_every_run.mean_recall,
        pass_any=tally.in_any_run.mean_recall,
    )


@dataclass(frozen=True)
class Difference:
    delta: float
    ci95: tuple[float, float]
    # On how many claims, or clusters, the two entries differ.
    differing: int = FEWEST_DIFFERING

    @property
    def has_too_few(self) -> bool:
        return self.differing < FEWEST_DIFFERING

    @property
    def resolved(self) -> bool:
        return (self.ci95[0] > 0 or self.ci95[1] < 0) and not self.has_too_few


def claim_gaps(a: Tally, b: Tally) -> list[int]:
    """For each claim, `a`'s share minus `b`'s, times both run counts and their common scale."""
    if a.scale != b.scale:
        raise ValueError("Only tallies of the same measure can be compared.")
    gaps = (x * b.runs - y * a.runs for x, y in zip(a.counts, b.counts, strict=True))
    rounding = a.rounding * a.full * b.runs
    return [gap if abs(gap) > rounding else 0 for gap in gaps]


def difference(a: Tally, b: Tally) -> Difference:
    """The mean of `a` minus that of `b`, on the same draws."""
    paired = Tally(claim_gaps(a, b), a.runs * b.runs, a.scale, a.clusters)
    low, high = paired.interval(Method.BOOTSTRAP)
    delta = paired.mean_recall if abs(paired.mean_recall) > a.rounding else 0.0
    if high - low <= 2 * a.rounding:
        low, high = exact_gap_interval(delta, paired.units)
    gaps, fulls = by_cluster([paired.counts, [paired.full] * len(a.counts)], a.clusters)
    return Difference(delta, (low, high), int((abs(gaps) > a.rounding * fulls).sum()))


def comparison(a: Tally, b: Tally) -> dict[str, Difference]:
    return {
        "mean_recall": difference(a, b),
        "pass_all": difference(a.in_every_run, b.in_every_run),
        "pass_any": difference(a.in_any_run, b.in_any_run),
    }


@dataclass(frozen=True)
class Stratum:
    claims: int
    mean_recall: float


def strata(
    tally: Tally, tags: Mapping[str, Mapping[str, str]], dimensions: Sequence[str]
) -> dict[str, dict[str, Stratum]]:
    """Mean recall by dimension and group, from the tags of every claim id."""
    result = {}
    for dimension in dimensions:
        groups = defaultdict(list)
        for code, count in zip(sorted(tags), tally.counts, strict=True):
            if dimension in tags[code]:
                groups[tags[code][dimension]].append(count)
        result[dimension] = {
            group: Stratum(len(counts), Tally(counts, tally.runs, tally.scale).mean_recall)
            for group, counts in sorted(groups.items())
        }
    return result


def published_strata(
    solved: Solved, tags: Mapping[str, Mapping[str, str]], dimensions: Sequence[str]
) -> dict[str, dict[str, dict[str, float]]]:
    """The strata as JSON reports show them, in percent."""
    return {
        dimension: {
            name: {"claims": group.claims, "mean_recall": percent(group.mean_recall)}
            for name, group in groups.items()
        }
        for dimension, groups in strata(Tally.of(solved), tags, dimensions).items()
    }
