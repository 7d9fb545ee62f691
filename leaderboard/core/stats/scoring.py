"""An entry's figures, and the paired comparison of two entries. Shares run from 0 to 1."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from leaderboard.core.stats.resampling import total_bounds

# For each claim id, whether each run got it `correct`.
Solved = Mapping[str, Sequence[bool]]


def percent(share: float) -> float:
    """A share as it is published: a percentage with one decimal, and never -0.0."""
    return round(100 * share, 1) + 0.0


@dataclass(frozen=True)
class Tally:
    """How many of `runs` runs solved each claim, in claim id order."""

    counts: Sequence[int]
    runs: int

    @classmethod
    def of(cls, solved: Solved) -> "Tally":
        rows = [solved[code] for code in sorted(solved)]
        return cls([sum(row) for row in rows], len(rows[0]))

    @property
    def cells(self) -> int:
        return len(self.counts) * self.runs

    @property
    def mean_recall(self) -> float:
        return sum(self.counts) / self.cells

    @property
    def in_every_run(self) -> "Tally":
        return Tally([int(count == self.runs) for count in self.counts], 1)

    @property
    def in_any_run(self) -> "Tally":
        return Tally([int(count > 0) for count in self.counts], 1)

    def interval(self) -> tuple[float, float]:
        low, high = total_bounds(self.counts)
        return low / self.cells, high / self.cells


@dataclass(frozen=True)
class Figures:
    run_recalls: tuple[float, ...]
    mean_recall: float
    ci95: tuple[float, float]
    pass_all: float
    pass_any: float


def figures(solved: Solved) -> Figures:
    tally = Tally.of(solved)
    return Figures(
        run_recalls=tuple(sum(run) / len(solved) for run in zip(*solved.values(), strict=True)),
        mean_recall=tally.mean_recall,
        ci95=tally.interval(),
        pass_all=tally.in_every_run.mean_recall,
        pass_any=tally.in_any_run.mean_recall,
    )


@dataclass(frozen=True)
class Difference:
    delta: float
    ci95: tuple[float, float]

    @property
    def resolved(self) -> bool:
        return self.ci95[0] > 0 or self.ci95[1] < 0


def claim_gaps(a: Tally, b: Tally) -> list[int]:
    """For each claim, the share of `a`'s runs that solved it minus `b`'s, times both run counts."""
    return [x * b.runs - y * a.runs for x, y in zip(a.counts, b.counts, strict=True)]


def difference(a: Tally, b: Tally) -> Difference:
    """Mean recall of `a` minus that of `b`, on the same draws."""
    paired = Tally(claim_gaps(a, b), a.runs * b.runs)
    return Difference(paired.mean_recall, paired.interval())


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
            group: Stratum(len(counts), Tally(counts, tally.runs).mean_recall)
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
