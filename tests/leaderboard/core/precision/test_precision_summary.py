import numpy as np
import pytest

from leaderboard.core.precision.summary import BookSample, for_row, summarise


def book(statements, supported=0, false=0, unknown=0, not_a_statement=0, unanswered=0):
    verdicts = ["supported"] * supported + ["false"] * false + ["unknown"] * unknown
    verdicts += ["not_a_statement"] * not_a_statement + [None] * unanswered
    return BookSample(statements, verdicts)


def test_precision_is_supported_over_supported_plus_false():
    totals = summarise([book(10**6, 40, 4, 5, 1), book(10**6, 5, 1, 45, 9)])
    assert for_row(totals) == {
        "estimate": 90.0,
        "ci95": [78.2, 96.7],  # Clopper and Pearson's, for 45 of 50
        "supported": 45,
        "false": 5,
        "unknown": 50,
    }
    assert (totals["unchecked"], totals["drawn"], totals["not_a_statement"]) == (50.0, 110, 10)


def test_the_ends_of_the_interval():
    assert summarise([book(10**6, supported=50)])["ci95"] == [92.9, 100.0]
    assert summarise([book(10**6, false=50)])["ci95"] == [0.0, 7.1]
    assert summarise([book(50, 45, 5), book(0)])["ci95"] == [90.0, 90.0]  # all of it was drawn


def test_too_few_checked_statements_give_counts_but_no_figure():
    totals = summarise([book(500, 18, 1, 81)])
    assert (totals["estimate"], totals["ci95"], totals["unchecked"]) == (None, None, 81.0)
    assert summarise([book(500, 19, 1, 80)])["estimate"] == 95.0
    assert summarise([book(0)])["unchecked"] is None


def test_a_statement_without_a_verdict_could_be_either():
    totals = summarise([book(50, 40, 5, unanswered=5)])
    assert (totals["estimate"], totals["ci95"], totals["unknown"]) == (88.9, [80.0, 90.0], 0)
    assert summarise([book(50, 40, 4, unanswered=6)])["estimate"] is None


@pytest.mark.parametrize(
    "books",  # each has so many supported, false and unknown statements
    [
        [(990, 26, 0)] * 2,  # where Jeffreys' interval fails
        [(999, 1, 0)] * 3,
        [(30, 10, 5), (300, 3, 100), (2000, 400, 3000)],
        [(40, 0, 0), (55, 1, 0), (1500, 60, 200)],
        [(50, 2, 8), (60, 6, 4)],
        [(400, 400, 200)],
    ],
)
def test_the_interval_covers_the_true_share(books):
    chance, trials = np.random.default_rng(0), 400
    drawn = [min(50, sum(counts)) for counts in books]
    supported, false, _ = sum(np.array(c) * n / sum(c) for c, n in zip(books, drawn, strict=True))
    true = round(100 * supported / (supported + false), 1)
    covered = 0
    for _ in range(trials):
        samples = [
            book(sum(counts), *chance.multivariate_hypergeometric(counts, n))
            for counts, n in zip(books, drawn, strict=True)
        ]
        low, high = summarise(samples)["ci95"]
        covered += low <= true <= high
    assert covered / trials >= 0.93
