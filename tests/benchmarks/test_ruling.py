"""One ruling takes time at most linear in the number of claims and of entries."""

import json

import pytest

from tests.support.large_sites import GROWTHS, run_script


@pytest.mark.parametrize("growth", GROWTHS)
def test_one_ruling(growth, large_site, target):
    small, large = (
        json.loads(run_script(large_site(*size), "ruling_timings.py")) for size in GROWTHS[growth]
    )
    for key, what in (("press", "one ruling"), ("opening", "the first screen of review")):
        note = f"{large[key]:.2f} s against {small[key]:.2f} s"
        target(f"{what}, time at {growth}", large[key] / small[key], at_most=12, note=note)
    target(f"one ruling, KB sent at {growth}", large["bytes"] / 1000, at_most=300)
