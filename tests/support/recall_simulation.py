"""Entries whose true recall is known, sampled and estimated with the product's own functions."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean

from leaderboard.core.human_recall import design
from leaderboard.core.human_recall.allocation import allocations
from leaderboard.core.human_recall.design import Design, Rating, Round
from leaderboard.core.human_recall.estimator import Stratum, estimate
from leaderboard.core.human_recall.summary import summarise

NOW = datetime(2026, 1, 1, tzinfo=UTC)
SIZES = (30, 60, 120)
_VOTES = [("correct", False), ("correct", True), ("partial", False), ("missing", False)]
# The chances of those votes on a cell that people call correct, and on one that they do not.
JUDGES = {
    "perfect": ((1, 0, 0, 0), (0, 0, 0.4, 0.6)),
    "nearly perfect": ((0.95, 0.02, 0.02, 0.01), (0.02, 0.01, 0.39, 0.58)),
    "like NovaMart's": ((0.85, 0.03, 0.11, 0.01), (0.21, 0.02, 0.39, 0.38)),  # kappa about 0.6
    "too generous": ((0.97, 0.02, 0.01, 0), (0.5, 0.1, 0.2, 0.2)),
    "too strict": ((0.45, 0.05, 0.25, 0.25), (0.01, 0.01, 0.28, 0.7)),
    "guessing": ((0.4, 0.1, 0.25, 0.25), (0.4, 0.1, 0.25, 0.25)),
}
# At a recall of 10%, NovaMart's rates of error give a kappa of only 0.35. These give 0.6 there.
GOOD_AT_LOW_RECALL = "kappa 0.6 at a recall of 10%"
_CHANCES = JUDGES | {GOOD_AT_LOW_RECALL: ((0.85, 0.03, 0.11, 0.01), (0.08, 0.01, 0.46, 0.45))}


class SimulatedEntry:
    def __init__(self, judge, recall, source, claims=51):
        cells = [(f"book_r{run}", f"K-{at}") for run in (1, 2, 3) for at in range(claims)]
        self.truth = {cell: source.random() < recall for cell in cells}
        votes = {c: source.choices(_VOTES, _CHANCES[judge][not self.truth[c]])[0] for c in cells}
        self.groups = design.grouped({c: design.coarse_group(*votes[c]) for c in cells})
        self.recall = fmean(self.truth.values())
        self.judged = fmean(verdict == "correct" for verdict, _ in votes.values())
        self.source = source
        self._planned = {}

    def next_round(self, earlier, total, skips=lambda is_correct: False):
        """The round that brings the number of drawn cells to `total`, and its planned margin."""
        taken = {cell for each in earlier for cell in each.design.drawn}
        outlooks = tuple(design.outlooks(self.groups, taken))
        if (outlooks, total) not in self._planned:
            enough = (a for a in allocations(outlooks) if sum(a.counts) + len(taken) >= total)
            self._planned[outlooks, total] = next(enough)
        plan = self._planned[outlooks, total]
        cells = design.draw(self.groups, taken, plan.counts, self.source.getrandbits(31))
        ratings = [
            Rating(book=c.book, claim=c.claim, rater="a", verdict="correct" if yes else "missing")
            for c in cells
            if not skips(yes := self.truth[c.book, c.claim])
        ]
        made = Design(judge="j", drawn_at=NOW, groups=self.groups, cells=cells)
        return Round(design=made, state="finished", ratings=ratings), plan.margin

    def checked(self, *totals, stops=lambda entry, found: False, **options):
        """The estimate after rounds up to these totals, or after the first at which one stops."""
        rounds = []
        for total in totals:
            rounds.append(self.next_round(rounds, total, **options)[0])
            if stops(self, found := summarise(rounds).recall):
                break
        return found

    def by_labels_alone(self, size):
        """The same interval from a plain random sample, without the judge."""
        yes = sum(self.source.sample(list(self.truth.values()), size))
        return estimate([Stratum(len(self.truth), yes, size - yes)])


@dataclass(frozen=True)
class Outcomes:
    """In percentage points."""

    bias: float
    coverage: float
    width: float


def simulate(judge, recalls, how, *, entries, draws=1, claims=51, seed=0):
    """`how(entry)` gives an estimate. It is repeated `draws` times on each entry."""
    source, trials = random.Random(f"{seed} {judge} {recalls}"), []
    for number in range(entries):
        entry = SimulatedEntry(judge, recalls[number % len(recalls)], source, claims)
        trials += [(entry.recall, how(entry)) for _ in range(draws)]
    return Outcomes(
        bias=100 * fmean(found.share - truth for truth, found in trials),
        coverage=100 * fmean(f.low - 1e-9 <= truth <= f.high + 1e-9 for truth, f in trials),
        width=100 * fmean(found.high - found.low for _, found in trials),
    )
