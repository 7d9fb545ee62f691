from dataclasses import replace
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


def test_an_estimate_shows_the_likely_cost_and_the_most():
    full = estimate(HAIKU, BOOKS, passes=5)
    assert (full.fewest_requests, full.requests) == (150, 150)
    replies = Decimal(150 * 2600 * 5) / 1_000_000
    assert 0.10 < (full.cached - replies) / (full.uncached - replies) < 0.13
    assert f"roughly ${full.cached:.2f} and at most ${full.ceiling:.2f}" in str(full)


def test_stopping_early_lowers_only_the_hopeful_figure():
    full = estimate(HAIKU, BOOKS, passes=5)
    stopping = estimate(HAIKU, BOOKS, passes=5, stop_when_decided=True)
    assert str(stopping).startswith("90 to 150 requests")
    assert stopping.cached < full.cached
    assert stopping.uncached == full.uncached


def test_a_book_too_short_to_cache_saves_nothing():
    short = estimate(HAIKU, [(100, BOOKS[0][1]), (100, [])], passes=5)
    assert short.cached == short.uncached
    # 6 KB is above most models' shortest cached prefix, and below Haiku 4.5's.
    books = [(6000, BOOKS[0][1])]
    older = estimate(HAIKU, books, passes=5)
    newer = estimate(configure("anthropic:claude-haiku-5-5"), books, passes=5)
    assert older.cached == older.uncached and newer.cached < newer.uncached


@pytest.mark.parametrize(
    "model", ["openai:gpt-6-luna", "google:gemini-3-flash-preview", "bedrock:us.openai.gpt-6-luna"]
)
def test_flex_halves_the_price_and_the_estimate_but_not_the_ceiling(model):
    standard, flex = configure(model), configure(model, service_tier="flex")
    assert cost_of(flex, replace(USAGE, flex=True)) == cost_of(standard, USAGE) / 2
    assert cost_of(flex, USAGE) == cost_of(standard, USAGE)
    full, half = (estimate(config, BOOKS, passes=5) for config in (standard, flex))
    assert 0.49 < half.cached / full.cached < 0.54
    assert half.ceiling >= full.ceiling


def test_two_agreeing_passes_are_estimated_at_the_recorded_votes_a_cell():
    full = estimate(HAIKU, BOOKS, passes=5)
    agreeing = estimate(HAIKU, BOOKS, passes=5, stop_after_agreeing=2)
    assert (agreeing.fewest_requests, agreeing.ceiling) == (60, full.ceiling)
    assert agreeing.tokens / full.tokens == pytest.approx(2.12 / 5)


def test_a_stored_cache_costs_its_tokens_once_and_then_by_the_hour():
    usage = Usage(stored=1_000_000, stored_token_seconds=1_000_000 * 1800)
    assert cost_of(configure("google:gemini-3-flash-preview"), usage) == Decimal("0.5") * 2
