"""Human-checked recall in seeded simulations with known truth. Each figure is the worst case."""

from functools import partial

import pytest

from tests.support.recall_simulation import (
    GOOD_AT_LOW_RECALL,
    JUDGES,
    SIZES,
    SimulatedEntry,
    simulate,
)

RECALLS = (0.1, 0.3, 0.55, 0.85)
FAIR = "like NovaMart's"
STOPPING = {
    "the margin is 10 points": lambda entry, found: found.high - found.low <= 0.2,
    "the judge is credibly off": lambda entry, found: not found.low <= entry.judged <= found.high,
    "the estimate reaches the judge's": lambda entry, found: found.share >= entry.judged,
}


def record_worst(target, name, cases, *, bias=1, coverage=93):
    worst = max(cases, key=lambda case: abs(cases[case].bias))
    target(f"{name}: bias, points", abs(cases[worst].bias), at_most=bias, note=str(worst))
    worst = min(cases, key=lambda case: cases[case].coverage)
    target(f"{name}: coverage, %", cases[worst].coverage, at_least=coverage, note=str(worst))


def checked(*totals, **options):
    return lambda entry: entry.checked(*totals, **options)


@pytest.mark.parametrize("size", SIZES)
def test_one_round(target, size):
    run = partial(simulate, entries=200, draws=5)
    cases = {(j, recall): run(j, [recall], checked(size)) for j in JUDGES for recall in RECALLS}
    record_worst(target, f"{size} ratings", cases)
    alone = partial(SimulatedEntry.by_labels_alone, size=size)
    ratios = {r: cases[FAIR, r].width / run(FAIR, [r], alone).width for r in RECALLS}
    name = f"{size} ratings: width over that of ratings alone"
    # The same rates of error give a kappa of only 0.35 there, and about 0.6 at the other recalls.
    target(f"{name}, at a recall of 10%", ratios.pop(0.1))
    note = ", ".join(f"{ratio:.2f} at recall {recall}" for recall, ratio in ratios.items())
    target(name, max(ratios.values()), at_most=1, note=note)


@pytest.mark.parametrize("size", SIZES)
def test_a_judge_with_novamarts_kappa_at_a_low_recall(target, size):
    run = partial(simulate, GOOD_AT_LOW_RECALL, [0.1], entries=400, draws=5)
    name, helped = f"{size} ratings, {GOOD_AT_LOW_RECALL}", run(checked(size))
    record_worst(target, name, {GOOD_AT_LOW_RECALL: helped})
    alone = run(partial(SimulatedEntry.by_labels_alone, size=size))
    target(f"{name}: width over that of ratings alone", helped.width / alone.width, at_most=1)


def test_many_claims(target):
    run = partial(simulate, entries=40, draws=15, claims=400)
    record_worst(target, "60 of 1,200 cells", {j: run(j, RECALLS, checked(60)) for j in JUDGES})


def test_a_rater_who_skips_only_correct_cells(target):
    def how(entry):
        return entry.checked(60, skips=lambda yes: yes and entry.source.random() < 0.2)

    cases = {judge: simulate(judge, RECALLS, how, entries=100, draws=4) for judge in JUDGES}
    record_worst(target, "a fifth of correct cells skipped", cases, bias=None)


@pytest.mark.parametrize("rule", STOPPING)
def test_adding_rounds_until(target, rule):
    """Only stopping by the margin is fair. The other rules show what chasing a result costs."""
    how = checked(*SIZES, stops=STOPPING[rule])
    cases = {judge: simulate(judge, RECALLS, how, entries=200, draws=3) for judge in JUDGES}
    bounds = {} if "margin" in rule else {"bias": None, "coverage": None}
    record_worst(target, f"rounds until {rule}", cases, **bounds)
