"""Precision's interval, with a loopback judge that knows which statements were planted."""

import pytest

from tests.support.precision_trials import coverage

TRIALS = 400


@pytest.mark.parametrize("share", [0.5, 0.8, 0.95, 0.99, 1])
@pytest.mark.parametrize("sizes", [(400, 200, 100), (200,)], ids=["three books", "one book"])
def test_intervals_cover_the_true_share(sizes, share, provider, tmp_path, target):
    covered, width = coverage(
        provider, tmp_path, sizes=sizes, share=share, per_book=50, trials=TRIALS
    )
    name = f"precision intervals that cover a true {share:.0%}, % of {TRIALS}"
    target(name, covered, at_least=93, note=f"{50 * len(sizes)} drawn, {width:.1f} points wide")
