from decimal import Decimal

import pytest

from judging.core.claims import ClaimSpec
from judging.llm.config import configure
from judging.llm.estimates import estimate
from judging.llm.prices import cost_of
from judging.llm.results import Usage

USAGE = Usage(input=10_000, output=1000, cache_read=6000, cache_write=2000)
HAIKU = configure("anthropic:claude-haiku-4-5")
BOOKS = [(40_000, [ClaimSpec(f"F-{n}", "Ferries run.") for n in range(10)])] * 3


def local(model="gpt-5-mini", **settings):
    return configure(f"openai-compatible:{model}", base_url="http://localhost/v1", **settings)


@pytest.mark.parametrize(
    "config", [HAIKU, local(input_price=1, cached_price="0.1", output_price=5)]
)
def test_cached_tokens_are_priced_apart(config):
    assert cost_of(config, USAGE) == Decimal(2000 + 600 + 2500 + 5000) / 1_000_000


@pytest.mark.parametrize("config", [configure("anthropic:no-such-model"), local()])
def test_an_unknown_price_is_never_zero(config):
    assert cost_of(config, USAGE) is None
    assert "the price is unknown" in str(estimate(config, BOOKS, passes=5))


def test_an_estimate_shows_cached_and_uncached_cost():
    full = estimate(HAIKU, BOOKS, passes=5)
    assert (full.fewest_requests, full.requests) == (150, 150)
    replies = Decimal(150 * 500 * 5) / 1_000_000
    assert 0.10 < (full.cached - replies) / (full.uncached - replies) < 0.13
    assert f"${full.cached:.2f} cached, ${full.uncached:.2f} uncached" in str(full)


def test_stopping_early_lowers_only_the_hopeful_figure():
    full = estimate(HAIKU, BOOKS, passes=5)
    stopping = estimate(HAIKU, BOOKS, passes=5, stop_when_decided=True)
    assert str(stopping).startswith("90 to 150 requests")
    assert stopping.cached < full.cached
    assert stopping.uncached == full.uncached


def test_a_book_too_short_to_cache_saves_nothing():
    short = estimate(HAIKU, [(100, BOOKS[0][1]), (100, [])], passes=5)
    assert short.cached == short.uncached
