import random
from collections import Counter
from itertools import combinations, product
from statistics import fmean

import pytest

from leaderboard.core.human_recall import design
from leaderboard.core.human_recall.allocation import Outlook, allocate, allocations
from leaderboard.core.human_recall.estimator import Estimate, Stratum, estimate
from leaderboard.core.human_recall.summary import summarise
from tests.support.recall_simulation import JUDGES, NOW, SIZES, SimulatedEntry, simulate

RECALLS = (0.25, 0.5, 0.6, 0.8)


def test_the_estimate_is_unbiased_over_every_possible_sample():
    strata = [(1, 1, 1, 0, 0), (1, 0, 0, 0)]
    samples = product(combinations(strata[0], 2), combinations(strata[1], 1))
    found = [
        estimate(
            [
                Stratum(len(all_), sum(s), len(s) - sum(s))
                for all_, s in zip(strata, drawn, strict=True)
            ]
        )
        for drawn in samples
    ]
    assert fmean(each.share for each in found) == pytest.approx(4 / 9)


def test_the_interval_is_a_betas_for_a_large_stratum_and_a_point_when_all_is_rated():
    large = estimate([Stratum(10_000, yes=5, no=15)])
    source = random.Random(0)
    lows = sorted(source.betavariate(5 + 1 / 3, 15.5) for _ in range(20_000))
    highs = sorted(source.betavariate(5.5, 15 + 1 / 3) for _ in range(20_000))
    assert (large.low, large.high) == pytest.approx((lows[500], highs[19_500]), abs=0.004)
    assert estimate([Stratum(6, 4, 2), Stratum(4, 1, 3)]) == Estimate(0.5, 0.5, 0.5)
    agreeing = estimate([Stratum(500, yes=10)] * 4)
    assert agreeing.low < 0.95 and agreeing.high == agreeing.share == 1


def test_a_skipped_item_could_be_either():
    assert estimate([Stratum(10, 4, 4, skipped=2)]) == Estimate(0.5, 0.4, 0.6)
    assert estimate([Stratum(6, 3, 3), Stratum(4, guess=1)]) == Estimate(0.7, 0.3, 0.7)
    rated, skipped = (estimate([Stratum(150, 15, 15, skips)]) for skips in (0, 4))
    assert skipped.low < rated.low < rated.high < skipped.high


def test_each_allocation_is_the_narrowest_of_its_size():
    strata = [Outlook(12, 0.8), Outlook(3, 0.5), Outlook(12, 0.04)]

    def variance(counts):
        return sum(each.variance(count) for each, count in zip(strata, counts, strict=True))

    possible = list(product(*(range(1, each.size + 1) for each in strata)))
    for step in allocations(strata):
        best = min(variance(counts) for counts in possible if sum(counts) == sum(step.counts))
        assert variance(step.counts) == pytest.approx(best)
    assert allocate(strata, 0).counts == (12, 3, 12)
    assert allocate([Outlook(12, 0.8, drawn=11)], 0.25).counts == (0,)


def test_each_cell_is_drawn_as_often_as_its_recorded_chance_says():
    groups = design.grouped({("book_r1", f"K-{at}"): "ab"[at < 4] for at in range(12)})
    drawn = Counter()
    for seed in range(1000):
        first = design.draw(groups, (), (2, 1), seed)
        second = design.draw(groups, {(c.book, c.claim) for c in first}, (2, 2), -seed)
        assert len({cell.claim for cell in first + second}) == 7
        drawn.update((cell.claim, cell.chance) for cell in second)
    assert len(drawn) == 12
    assert all(abs(count / 1000 - chance) < 0.05 for (_, chance), count in drawn.items())


def test_a_design_that_was_changed_no_longer_follows_its_seed():
    group_of = {("book_r1", f"K-{at}"): "ab"[at < 20] for at in range(60)}
    groups = design.grouped(group_of)
    taken = {(c.book, c.claim) for c in design.draw(groups, (), (20, 10), 1)}
    cells = design.draw(groups, taken, (8, 4), 2)
    made = design.Design(judge="j", drawn_at=NOW, seed=2, groups=groups, cells=cells)
    assert design.follows_its_seed(made, taken) and not design.follows_its_seed(made, ())
    # A round that was withdrawn at the time took nothing.
    assert design.follows_its_seed(made, taken | made.drawn)

    spare = min(group_of.keys() - taken - made.drawn)
    moved = design.grouped(group_of | {spare: "ba"[group_of[spare] == "b"]})
    changes = [{"seed": 3}, {"groups": moved}]
    changes += [{"cells": design.with_chances(groups, made.drawn ^ {c})} for c in group_of]
    assert not any(design.follows_its_seed(made.model_copy(update=c), taken) for c in changes)


@pytest.mark.parametrize("judge", JUDGES)
def test_bias_and_coverage_with_known_truth(judge):
    for size in SIZES:
        found = simulate(
            judge, RECALLS, lambda e, n=size: e.checked(n), entries=60, draws=12_000 // size // 40
        )
        assert abs(found.bias) < 1 and found.coverage >= 93, (size, found)


def rated_again(checked, rater, is_correct):
    """The round after this rater has rated each of its cells, as it was published before."""
    first = [
        design.FirstCredit(book=book, claim=claim, credit=credit)
        for (book, claim), credit in design.credits_of(checked.ratings).items()
    ]
    again = [
        each.model_copy(update={"rater": rater, "verdict": "correct" if yes else "missing"})
        for each in checked.ratings
        for yes in [is_correct((each.book, each.claim))]
    ]
    return checked.model_copy(update={"ratings": checked.ratings + again, "first_credits": first})


def test_a_second_rater_does_not_lower_the_estimate():
    def how(entry):
        def slips(cell):
            return entry.truth[cell] != (entry.source.random() < 0.15)

        return summarise([rated_again(entry.next_round([], 60)[0], "b", slips)]).recall

    found = simulate("like NovaMart's", [0.5], how, entries=60, draws=3)
    assert abs(found.bias) < 1 and found.coverage >= 93, found


def test_the_interval_still_covers_when_a_rater_later_follows_the_judge():
    def how(entry):
        credited = set(design.members(entry.groups)["correct, unanimous"])
        blind = entry.next_round([], 60)[0]
        return summarise([rated_again(blind, "a", credited.__contains__)]).recall

    found = simulate("too generous", [0.5], how, entries=60, draws=3)
    assert found.bias > 15 and found.coverage >= 93, found


def test_a_fair_judge_narrows_the_interval_to_about_the_planned_margin():
    judge = "like NovaMart's"
    for size in SIZES:
        helped = simulate(judge, RECALLS, lambda e, n=size: e.checked(n), entries=60)
        alone = simulate(judge, RECALLS, lambda e, n=size: e.by_labels_alone(n), entries=60)
        assert helped.width < 0.9 * alone.width
        _, margin = SimulatedEntry(judge, 0.5, random.Random(0)).next_round([], size)
        assert helped.width / 2 == pytest.approx(100 * margin, rel=0.15)
