"""The offline judge's targets, on NovaMart's books and human ratings."""

import textwrap

import numpy as np
import pytest

from judging.core.offline import weights
from scripts import fit_offline_judge as fitting


@pytest.fixture(scope="module")
def study(novamart):
    return fitting.load(novamart)


def test_the_shipped_weights_are_the_fitted_ones(study):
    fitted, threshold = fitting.fit(study, np.ones(len(study.claims), dtype=bool))
    assert (*fitted, threshold) == pytest.approx((*weights.WEIGHTS, weights.CORRECT_FROM))


def test_held_out_claims_meet_the_targets(study):
    shuffles = [fitting.held_out(study, seed) for seed in range(fitting.SHUFFLES)]
    assert np.mean([study.kappa(correct) for correct in shuffles]) >= 0.40
    assert np.mean([study.error(correct) for correct in shuffles]) <= 3


def test_the_books_of_an_unseen_entry_meet_the_targets(study):
    correct = fitting.held_out_entries(study)
    assert study.kappa(correct) >= 0.40
    assert study.error(correct) <= 3


def test_the_judge_gives_the_verdicts_that_were_measured_however_a_book_is_wrapped(study):
    measured = study.strengths(np.array(weights.WEIGHTS)) >= weights.CORRECT_FROM
    for book, expected in list(zip(study.books, measured, strict=True))[::4]:
        assert fitting.judged(book, study.claims) == expected.tolist()
        for wrapped in (" ".join(book.split()), textwrap.fill(book, 80)):
            assert abs(sum(fitting.judged(wrapped, study.claims)) - expected.sum()) <= 2


def test_a_long_unrelated_book_scores_nothing(study):
    from pydoc_data.topics import topics

    assert not any(fitting.judged("\n".join(topics.values()), study.claims))
