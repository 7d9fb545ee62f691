"""The judge's check of statements, from turning it on to the stored answers."""

from collections import Counter

import pytest

from judging.models import Job
from judging.models.statements import FINAL_TRUTH
from leaderboard.precision import checking
from tests.support import factories
from tests.support.llm import make_llm_judge
from tests.support.provider import RETRIED, knowing
from tests.support.statements import WRONG_PRICE, price_book, price_line, store_prices

BOOK = price_book(6, wrong={2})


@pytest.fixture
def benchmark(db):
    return factories.make_benchmark(run_count=1)


@pytest.fixture
def judge(provider):
    provider.vote = knowing([WRONG_PRICE])
    return make_llm_judge(provider)


def values(setup):
    return Counter(setup.statements.values_list(FINAL_TRUTH, flat=True))


def checks():
    return Job.objects.filter(priority=Job.Priority.STATEMENTS).order_by("pk")


def test_each_statement_takes_one_request_within_the_estimate(benchmark, judge, provider):
    factories.make_published(benchmark, [BOOK])
    terms = {"pack": store_prices(benchmark), "judge": judge}
    estimate = checking.estimate(benchmark, per_book=4, **terms)
    setup = checking.turn_on(benchmark, per_book=4, **terms)
    factories.drain()
    assert estimate.requests == len(provider.requests) == 4
    assert 0 < checks().get().spent_usd < estimate.ceiling

    # A larger sample goes on from the smaller one, and ends with the book.
    assert checking.estimate(benchmark, per_book=50, **terms).requests == 2
    assert checking.turn_on(benchmark, per_book=50, **terms) == setup
    provider.fail_next(*RETRIED)
    factories.drain()
    assert values(setup) == {"supported": 5, "false": 1}
    false = setup.statements.get(value="false")
    assert WRONG_PRICE in BOOK[false.start : false.end]
    assert false.quotes == [{"quote": price_line(2), "path": "prices/2.txt"}]

    checking.turn_off(benchmark)
    assert checking.estimate(benchmark, per_book=50, **terms) is None
    assert checking.turn_on(benchmark, per_book=50, **terms) == setup
    assert checks().count() == 2
