"""One entry's human-checked recall, from its rounds. The site and `verify` both use this."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from judging.core.verdicts import Outcome, majority
from leaderboard.core.human_recall.design import Cell, Round, members
from leaderboard.core.human_recall.estimator import Estimate, Stratum, estimate
from leaderboard.core.stats.scoring import percent


@dataclass(frozen=True)
class Summary:
    recall: Estimate
    groups: dict[str, Stratum]
    raters: int
    counted: list[Round]

    @property
    def totals(self) -> dict[str, Any]:
        """The published figures. They say nothing about any one claim."""
        return {
            "estimate": percent(self.recall.share),
            "ci95": [percent(self.recall.low), percent(self.recall.high)],
            "labelled": sum(each.yes + each.no for each in self.groups.values()),
            "skipped": sum(each.skipped for each in self.groups.values()),
            "raters": self.raters,
            "approximate": self.counted[0].design.approximate,
        }


def summarise(rounds: Sequence[Round]) -> Summary | None:
    """`rounds` are oldest first. None until a finished round has a rating."""
    counted = _counted(rounds)
    if not counted:
        return None
    rated: dict[Cell, dict[str, Outcome]] = defaultdict(dict)
    for rating in (rating for each in counted for rating in each.ratings):
        rated[rating.book, rating.claim][rating.rater] = rating.verdict
    verdicts = {cell: majority(by.values()) == Outcome.CORRECT for cell, by in rated.items()}
    drawn = {cell for each in counted for cell in each.design.drawn}
    design = counted[0].design
    groups: dict[str, Stratum] = {}
    for name, cells in members(design.groups).items():
        found = [verdicts.get(cell) for cell in cells if cell in drawn]
        yes, no, skipped = map(found.count, (True, False, None))
        groups[name] = Stratum(len(cells), yes, no, skipped, name.startswith(Outcome.CORRECT))
    strata = list(groups.values())
    if design.approximate:
        strata = [part for each in strata for part in _blanks_apart(each)]
    raters = {rater for by in rated.values() for rater in by}
    return Summary(estimate(strata), groups, len(raters), counted)


def _counted(rounds: Sequence[Round]) -> list[Round]:
    """Finished rounds with the same groups are one sample. An exact one replaces an approximate."""
    finished = [each for each in rounds if each.state == "finished"]
    rated = [each.design for each in finished if each.ratings]
    preferred = [design for design in rated if not design.approximate] or rated
    return [each for each in finished if preferred and each.design.pools_with(preferred[-1])]


def _blanks_apart(stratum: Stratum) -> list[Stratum]:
    """Nobody may have looked at a table's blank rows. So each is unknown, but only for itself."""
    rest = replace(stratum, size=stratum.size - stratum.skipped, skipped=0)
    return [rest, Stratum(stratum.skipped, guess=stratum.share)]
