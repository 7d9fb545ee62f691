"""An LLM judge on the loopback provider."""

import itertools

import pytest

from judging import judges
from judging.llm.config import configure
from leaderboard.access import OPERATOR
from leaderboard.workflow import switch_judge
from tests.support.factories import FACTS
from tests.support.provider import ENVIRONMENT, LoopbackProvider
from tests.support.servers import wait_until

PRICES = {"input_price": 1, "cached_price": "0.1", "output_price": 5}
_serial = itertools.count(1)


@pytest.fixture
def provider(monkeypatch, settings):
    for name in ("GEMINI_API_KEY", "GOOGLE_CLOUD_PROJECT", "OPENAI_COMPATIBLE_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    settings.CLAIMBOARD_BACKOFF_SECONDS = 0.02
    with LoopbackProvider(hang=0.05) as running:
        yield running


def make_llm_judge(
    provider,
    name="model",
    *,
    model="openai-compatible:loopback",
    official_for=None,
    passes=5,
    stop_when_decided=False,
    concurrency=16,
    priced=True,
    **settings,
):
    """With `official_for`, a benchmark, its published entries are queued to be judged again."""
    prices = PRICES if priced else {}
    config = configure(model, **{"base_url": provider.base_url(model), **prices, **settings})
    judge = judges.define_judge(
        name, config, passes=passes, stop_when_decided=stop_when_decided, concurrency=concurrency
    )
    judges.add_judge(judge)
    if official_for:
        switch_judge.make_official(official_for, judge, OPERATOR, approved=True)
    return judge


def book_quoting(*codes):
    """A distinct book that the provider credits with these FACTS. Three raise `gold_wording`."""
    return "\n\n".join([f"# Logbook {next(_serial)}", *(FACTS[code] for code in codes)]) + "\n"


def step_until(condition, *lanes):
    """Take the lanes' steps in turn, as so many workers would."""

    def step():
        for lane in lanes:
            lane.step()
        return condition()

    wait_until(step, "the lanes", every=0.005)
