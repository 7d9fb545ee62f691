import pytest

from judging.core.agreement import measure_agreement

PAIRS = (
    [("correct", "correct")] * 20
    + [("correct", "partial")] * 5
    + [("missing", "correct")] * 10
    + [("missing", "missing")] * 12
    + [("partial", "missing")] * 3
)


def test_kappa_takes_correct_against_the_rest():
    agreement = measure_agreement(PAIRS)
    # Observed 0.7; by chance 0.5 * 0.6 + 0.5 * 0.4 = 0.5.
    assert agreement.kappa == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert (agreement.cells, agreement.raw, agreement.exact) == (50, 0.7, 0.64)
    assert (agreement.only_first_correct, agreement.only_second_correct) == (5, 10)
    assert agreement.confusion["missing"] == {
        "correct": 10,
        "partial": 0,
        "missing": 12,
        "contradicted": 0,
    }


def test_the_interval_is_repeatable_and_near_the_large_sample_one():
    interval = measure_agreement(PAIRS).kappa_ci95
    assert interval == measure_agreement(reversed(PAIRS)).kappa_ci95
    margin = 1.96 * (0.7 * 0.3 / 50) ** 0.5 / 0.5
    assert interval == pytest.approx((0.4 - margin, 0.4 + margin), abs=0.02)


def test_kappa_is_undefined_when_both_raters_give_one_answer():
    agreement = measure_agreement([("missing", "partial")] * 4)
    assert (agreement.kappa, agreement.kappa_ci95, agreement.raw) == (None, None, 1.0)


def test_perfect_agreement_claims_no_interval():
    agreement = measure_agreement([("missing", "missing"), ("correct", "correct")])
    assert (agreement.kappa, agreement.kappa_ci95) == (1.0, None)


def test_no_cells_is_an_error():
    with pytest.raises(ValueError, match="at least one cell"):
        measure_agreement([])
