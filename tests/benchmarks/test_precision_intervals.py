"""Precision's interval, with a loopback judge that knows which statements were planted."""

import pytest

from tests.support.precision_trials import coverage

TRIALS = 400


@pytest.mark.parametrize("share", [0.5, 0.8, 0.95, 0.99, 1])
def test_intervals_cover_the_true_share(share, provider, tmp_path, target):
    sizes = (400, 200, 100)
    covered = coverage(provider, tmp_path, sizes=sizes, share=share, per_book=50, trials=TRIALS)
    target(
        f"precision intervals that cover a true {share:.0%}, % of {TRIALS}", covered, at_least=93
    )
