"""`make bench`: speed and memory targets, each as a ratio within one run."""

import gc
from functools import cache

import pytest

from tests.support.large_sites import build_large_site

# Python's default, which the product runs with and tests/conftest.py raises.
gc.set_threshold(700)

_rows = []


@pytest.fixture
def target():
    """Record a figure for the closing table; the test fails at its end if one misses its bound."""
    missed = []

    def record(name, measured, *, at_most=None, at_least=None, note=""):
        is_met = (at_most is None or measured <= at_most) and (
            at_least is None or measured >= at_least
        )
        bounds = (("≤", at_most), ("≥", at_least))
        wanted = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        _rows.append(f"{'ok' if is_met else 'MISSED':6} {name}: {measured:.3g} {wanted}  {note}")
        if not is_met:
            missed.append(name)

    yield record
    assert missed == []


@pytest.fixture(scope="session")
def large_site(postgres, tmp_path_factory):
    """`large_site(entries, claims)` is a site of that size, built once and shared by all tests."""

    @cache
    def built(entries, claims):
        folder = tmp_path_factory.mktemp("large")
        return build_large_site(folder, postgres.new_database(), entries, claims)

    return built


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for row in _rows:
        terminalreporter.line(row)
