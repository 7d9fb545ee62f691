"""One entry's human-checked recall, from its rounds. The site and `verify` both use this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from judging.core.verdicts import Outcome
from leaderboard.core.human_recall.design import Cell, Round, credits_of, members
from leaderboard.core.human_recall.estimator import Estimate, Stratum, estimate
from leaderboard.core.stats.scoring import percent


@dataclass(frozen=True)
class Summary:
    recall: Estimate
    groups: dict[str, Stratum]
    raters: int
    counted: list[Round]
    # How many cells' credits changed after they were published, and the share without that.
    changed: int
    first_share: float

    @property
    def totals(self) -> dict[str, Any]:
        """The published figures. They say nothing about any one claim."""
        return {
            "estimate": percent(self.recall.share),
            "ci95": [percent(self.recall.low), percent(self.recall.high)],
            "labelled": round(sum(each.yes + each.no for each in self.groups.values())),
            "skipped": sum(each.skipped for each in self.groups.values()),
            "raters": self.raters,
            "approximate": self.counted[0].design.approximate,
            "changed": self.changed,
            "first_estimate": percent(self.first_share),
        }


def summarise(rounds: Sequence[Round]) -> Summary | None:
    """`rounds` are oldest first. None until a finished round has a rating."""
    counted = _counted(rounds)
    if not counted:
        return None
    ratings = [rating for each in counted for rating in each.ratings]
    credits = credits_of(ratings)
    published = {(c.book, c.claim): c.credit for r in reversed(counted) for c in r.first_credits}
    changed = {cell: was for cell, was in published.items() if credits.get(cell, was) != was}
    groups, now = _estimate(counted, credits)
    first = _estimate(counted, credits | changed)[1] if changed else now
    # Later changes may follow the judge's votes, so they must not move the interval away.
    recall = Estimate(now.share, min(now.low, first.low), max(now.high, first.high))
    raters = len({rating.rater for rating in ratings})
    return Summary(recall, groups, raters, counted, len(changed), first.share)


def _estimate(
    counted: Sequence[Round], credits: Mapping[Cell, float]
) -> tuple[dict[str, Stratum], Estimate]:
    drawn = {cell for each in counted for cell in each.design.drawn}
    design = counted[0].design
    groups: dict[str, Stratum] = {}
    for name, cells in members(design.groups).items():
        found = [credits[cell] for cell in cells if cell in credits]
        yes, skipped = sum(found), len(drawn.intersection(cells)) - len(found)
        guess = name.startswith(Outcome.CORRECT)
        groups[name] = Stratum(len(cells), yes, len(found) - yes, skipped, guess)
    strata = list(groups.values())
    if design.approximate:
        strata = [part for each in strata for part in _blanks_apart(each)]
    return groups, estimate(strata)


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
