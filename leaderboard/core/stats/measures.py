"""An entry's two measures, the pass rate (or recall) and the mean score, and which one ranks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from leaderboard.core.stats.scoring import Figures, Tally, figures_of, percent, strata
from leaderboard.core.stats.small_samples import Method

# The points of a full score. Whole points add up exactly. This number keeps exact every share with
# four decimals, and every score out of 16 or less. `Tally.rounding` allows for the others.
FULL_SCORE = 90_090_000

Tags = Mapping[str, Mapping[str, str]]
# By the JSON key of each measure. None where the entry does not have that measure.
Tallies = dict[str, Tally | None]


@dataclass(frozen=True)
class Rules:
    """How one board is scored."""

    has_pass_mark: bool = True
    prefers_score: bool = False
    clusters: Sequence[int] | None = None
    method: Method = Method.SMALL_SAMPLES

    @property
    def by_score(self) -> bool:
        return self.prefers_score or not self.has_pass_mark


def clusters_by(tag: str | None, tags: Tags) -> list[int] | None:
    """Each item's cluster, in id order. They are numbered by name; an untagged item is alone."""
    if not tag or not any(tag in own for own in tags.values()):
        return None
    names = [(0, own[tag]) if tag in own else (1, code) for code, own in sorted(tags.items())]
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return [numbers[name] for name in names]


def cell_share(recorded: float | None, *, passed: bool, is_overruled: bool) -> float:
    """A cell without a score, or whose verdict a ruling changed, counts as 1 or 0."""
    return float(passed) if recorded is None or is_overruled else recorded


@dataclass(frozen=True)
class Measures:
    """For each run, in item id order: what passed, and each score as a share of its maximum."""

    passed: Sequence[Sequence[bool]]
    shares: Sequence[Sequence[float]] | None = None
    rules: Rules = Rules()

    @cached_property
    def _points(self) -> list[list[int]]:
        return [[round(share * FULL_SCORE) for share in run] for run in self.shares or self.passed]

    @property
    def is_graded(self) -> bool:
        return bool(self.shares) or self.rules.by_score

    @cached_property
    def passes(self) -> Tally:
        return Tally.of_runs(self.passed, 1, self.rules.clusters)

    @cached_property
    def scores(self) -> Tally:
        return Tally.of_runs(self._points, FULL_SCORE, self.rules.clusters)

    @cached_property
    def pass_figures(self) -> Figures:
        return figures_of(self.passes, self.passed, self.rules.method)

    @cached_property
    def score_figures(self) -> Figures:
        return figures_of(self.scores, self._points, self.rules.method)

    @property
    def ranked(self) -> Tally:
        return self.scores if self.rules.by_score else self.passes

    @property
    def ranked_figures(self) -> Figures:
        return self.score_figures if self.rules.by_score else self.pass_figures

    @property
    def tallies(self) -> Tallies:
        passes = self.passes if self.rules.has_pass_mark else None
        return {"mean_recall": passes} | ({"mean_score": self.scores} if self.is_graded else {})


def published_groups(
    tallies: Tallies, tags: Tags, dimensions: Sequence[str]
) -> dict[str, dict[str, dict[str, Any]]]:
    """The strata as JSON reports show them, in percent."""
    found: dict[str, dict[str, dict[str, Any]]] = {dimension: {} for dimension in dimensions}
    for key, tally in tallies.items():
        for dimension, groups in strata(tally, tags, dimensions).items() if tally else ():
            for name, group in groups.items():
                empty = {"claims": group.claims, **dict.fromkeys(tallies)}
                found[dimension].setdefault(name, empty)[key] = percent(group.mean_recall)
    return found
