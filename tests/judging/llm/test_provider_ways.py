"""Where providers differ: caches, flex, errors and cut input. Real SDKs, on loopback."""

from dataclasses import replace
from decimal import Decimal

import pytest

from judging.core.claims import ClaimSpec
from judging.llm.caveats import caveats
from judging.llm.client import ask
from judging.llm.config import configure
from judging.llm.cut_input import is_far_below
from judging.llm.own_protocol import OwnProtocol
from judging.llm.prices import cost_of, worst_case
from judging.llm.results import Answer, Cause, Usage
from judging.llm.stored_cache import StoredCache
from tests.support.provider import RECORDED, Counting
from tests.support.provider_wire import OpenAI

GOOGLE, VERTEX = "google:gemini-3-flash-preview", "vertex:gemini-3-flash-preview"
CLAUDE, BEDROCK = "anthropic:claude-haiku-5-5", "bedrock:global.anthropic.claude-haiku-5-5"
OPENAI, LOCAL = "openai:gpt-6-luna", "openai-compatible:local"
OPENROUTER = "openai-compatible:anthropic/claude-haiku-5.5"
PRICES = {"input_price": "0.1", "cached_price": "0.01", "output_price": "0.5"}
CLAIM = ClaimSpec("F-1", "Ferries run at night.", ("Ferries run.",))
# About 11,000 tokens, which Gemini's automatic cache misses.
BOOK = "Ferries run.\n" + "The harbour has a long history.\n" * 1300
CLAIM_FIRST = {
    "own_protocol": OwnProtocol(
        user="Claim:\n{claim}\n\nBook:\n{book}\n\nAnswer.", claim=(("id", "id"),), verdict="verdict"
    ),
    "instructions": "Judge it.\n",
}


@pytest.fixture
def send(provider):
    def send(model, *, book=BOOK, claim=CLAIM, caching=None, **settings):
        send.config = configure(model, base_url=provider.base_url(model), **settings)
        send.prompt = send.config.prompt_for(book, claim)
        return ask(send.config, send.prompt, claim, **caching or {})

    return send


@pytest.mark.parametrize("model", [GOOGLE, VERTEX, BEDROCK, OPENAI, OPENROUTER])
def test_flex_is_priced_by_the_tier_that_served_and_shedding_is_no_outage(provider, send, model):
    provider.counting = RECORDED
    flex = {"service_tier": "flex", **PRICES}
    for provider.serves_flex in (True, False):
        usage = send(model, **flex).usage
        bill = provider.requests[-1].bill
        assert (usage.flex, usage.output) == (provider.serves_flex, 2600)
        assert float(cost_of(send.config, usage)) == pytest.approx(bill.usd)

    provider.shed_rate = 1
    shed = send(model, **flex)
    assert (shed.cause, shed.is_throttling, shed.usage) == (Cause.SHED, True, Usage())
    provider.fail_next("overloaded")
    assert not send(model).is_throttling


@pytest.mark.parametrize("model", [CLAUDE, BEDROCK, OPENAI, OPENROUTER])
def test_a_prefix_is_written_to_the_cache_only_if_it_will_be_read(provider, send, model):
    alone = send(model, caching={"more_claims": False}).usage
    assert (alone.cache_write, alone.cache_read) == (0, 0)
    first, second = (send(model, claim=replace(CLAIM, code=code)).usage for code in "AB")
    assert 0.9 * first.input < first.cache_write == second.cache_read < second.input
    assert second.cache_write == 0


@pytest.mark.parametrize("model", [GOOGLE, CLAUDE, BEDROCK, OPENAI, OPENROUTER, LOCAL])
def test_a_claim_first_protocol_caches_the_cell_and_has_nothing_added(provider, send, model):
    provider.vote = lambda cell: {"verdict": "correct"}
    caching = {"more_passes": True, "stored": StoredCache() if model == GOOGLE else None}
    _, second = (send(model, caching=caching, **CLAIM_FIRST) for _ in range(2))

    assert second.usage.cache_read > 0.99 * second.usage.input
    system, *user = (block.text for block in provider.requests[1].blocks)
    assert (system, "".join(user)) == ("Judge it.\n", send.prompt.user)
    assert "schema" not in str(provider.requests[1].body).lower()


@pytest.mark.parametrize("model", [GOOGLE, VERTEX])
def test_a_stored_cache_is_made_once_charged_and_deleted(provider, send, model):
    assert [send(model).usage.cache_read for _ in range(2)] == [0, 0]
    caching = {"stored": StoredCache()}
    provider.fail_next("rate_limit")
    refused, answer = send(model, caching=caching), send(model, caching=caching)

    [stored] = provider.stored_caches.values()
    assert [block.text for block in stored.blocks] == [send.prompt.system, send.prompt.book]
    assert refused.usage == Usage(stored=stored.tokens, stored_token_seconds=300 * stored.tokens)
    assert stored.ends - stored.made == pytest.approx(300)
    assert (answer.usage.cache_read, answer.usage.stored) == (stored.tokens, 0)
    reserved = cost_of(send.config, worst_case(send.config, send.prompt))
    uncached = replace(refused.usage, input=answer.usage.input, output=8192)
    assert cost_of(send.config, uncached) < reserved

    # A request that may wait longer than the cache has left extends it, and pays for that.
    extended = send(model, caching=caching, timeout=600)
    assert extended.usage.stored_token_seconds / stored.tokens == pytest.approx(
        stored.ends - stored.made - 300, abs=5
    )
    assert stored.ends - stored.made > 720
    caching["stored"].delete().result()
    assert stored.deleted


def test_without_its_stored_cache_a_request_is_sent_whole(provider, send):
    caching = {"stored": StoredCache()}
    send(GOOGLE, caching=caching)
    provider.stored_caches.clear()
    lost = send(GOOGLE, caching=caching)
    provider.caches = False
    refused = send(GOOGLE, caching={"stored": StoredCache()})

    for answer in (lost, refused):
        assert (answer.reply.verdict, answer.usage.cache_read) == ("correct", 0)
        assert answer.usage.stored == 0
    assert [request.cell.book for request in provider.requests] == [BOOK] * 3


@pytest.mark.parametrize(
    ("model", "error", "cause", "advice"),
    [
        (
            OPENAI,
            (400, "invalid", "Not finished, as max_tokens or model output limit was reached."),
            Cause.TRUNCATED,
            "--max-output-tokens",
        ),
        (OPENAI, "truncated", Cause.TRUNCATED, "--max-output-tokens"),
        (
            LOCAL,
            (400, "invalid_value", "max_tokens is too large: 8192."),
            Cause.REJECTED,
            "--max-output-tokens",
        ),
        (
            OPENAI,
            (429, "rate_limit_exceeded", "Request too large on tokens per min (TPM): Limit 9."),
            Cause.TOO_LONG,
            "this account's limit",
        ),
        (GOOGLE, (429, "RESOURCE_EXHAUSTED", "Prepayment credits are depleted."), Cause.QUOTA, ""),
        (GOOGLE, (402, "PAYMENT_REQUIRED", "Prepayment credits are depleted."), Cause.QUOTA, ""),
        (BEDROCK, (429, "ThrottlingException", "Too many tokens per day."), Cause.QUOTA, ""),
        (BEDROCK, (429, "ThrottlingException", "Too many tokens."), Cause.RATE_LIMIT, ""),
        (OPENROUTER, (200, 429, "Limited upstream."), Cause.RATE_LIMIT, "Limited upstream."),
        (OPENROUTER, (200, 402, "Add credits."), Cause.QUOTA, "Add credits."),
        (OPENROUTER, (200, 400, "Over the context length."), Cause.TOO_LONG, ""),
        (OPENROUTER, (200, 502, "Upstream failed."), Cause.SERVER_ERROR, "Upstream failed."),
    ],
)
def test_an_error_gets_its_true_cause(provider, send, model, error, cause, advice):
    provider.fail_next(error)
    failure = send(model)
    assert failure.cause is cause and advice in str(failure)
    assert (failure.usage != Usage()) == (cause is Cause.TRUNCATED), "whether it is charged"


def change_replies(monkeypatch, change):
    original = OpenAI.reply

    def reply(*given):
        change(body := original(*given))
        return body

    monkeypatch.setattr(OpenAI, "reply", reply)


def test_a_reply_that_ends_in_an_error_is_no_vote_and_may_be_billed(send, monkeypatch):
    error = {"error": {"code": 502, "message": "Upstream broke off."}}
    change_replies(monkeypatch, lambda body: body["choices"][0].update(error))
    failure = send(OPENROUTER)
    assert (failure.cause, failure.usage) == (Cause.SERVER_ERROR, None)


def test_a_server_that_rejects_max_tokens_gets_the_newer_name(provider, send):
    provider.rejects_max_tokens = True
    assert isinstance(send("openai-compatible:gpt-5-on-azure"), Answer)
    provider.rejects_max_tokens = False
    send("openai-compatible:gpt-5-on-azure")
    assert [request.body["max_completion_tokens"] for request in provider.requests] == [8192] * 2


def test_a_bedrock_arn_says_what_it_loses(provider, send):
    arn = "bedrock:arn:aws:bedrock:us-east-1:123456789012:"
    named = send(arn + "inference-profile/global.anthropic.claude-haiku-5-5")
    assert named.usage.cache_write > 0 and caveats(send.config) == []
    assert cost_of(send.config, Usage(input=1000)) == Decimal("0.0001")

    assert send(arn + "application-inference-profile/a1b2").usage.cache_write == 0
    caching, price = caveats(send.config)
    assert "no cache markers" in caching and "--input-price" in price
    assert caveats(configure(arn + "application-inference-profile/a1b2", **PRICES)) == [caching]


@pytest.mark.parametrize("model", [GOOGLE, VERTEX, CLAUDE, BEDROCK, OPENAI, OPENROUTER, LOCAL])
def test_a_book_that_was_dropped_or_cut_gives_no_vote(provider, send, model):
    provider.ollama_context = 4096
    failure = send(model)
    [request] = provider.requests
    assert failure.cause is Cause.TOO_LONG
    assert f"only {request.bill.input:,} tokens" in failure.detail
    if model == LOCAL:
        assert request.body["messages"][1]["content"] == send.prompt.user


def test_a_count_that_just_fills_a_context_is_checked_with_a_longer_request(provider, send):
    provider.counting = Counting(bytes_a_token=3)
    room = 4096 - send(LOCAL, book="").usage.input
    honest = send(LOCAL, book=BOOK[: 3 * room])
    assert [request.bill.input > 4096 for request in provider.requests[1:]] == [False, True]
    assert honest.usage.input == sum(request.bill.input for request in provider.requests[1:])
    assert isinstance(honest, Answer)

    provider.ollama_context = 4096
    assert send(LOCAL, book=BOOK[: 3 * room + 300]).cause is Cause.TOO_LONG


def test_cached_tokens_count_as_read_where_a_gateway_leaves_them_out(provider, send, monkeypatch):
    change_replies(monkeypatch, lambda body: body["usage"].update(prompt_tokens=2))
    usage = send(OPENROUTER, caching={"more_passes": True}).usage
    assert usage.input == provider.requests[0].bill.written + 2


@pytest.mark.parametrize(
    ("line", "bytes_a_token"),
    [
        # Each figure is above what XLM-RoBERTa's tokenizer gives for prose in that script.
        ("Ferries normally operate throughout the night. ", 7),
        ("Паромы обычно ходят всю ночь без перерыва. ", 9),
        ("渡轮通常整夜运行，港口历史悠久。", 7),
        ("नौकाएँ आमतौर पर पूरी रात चलती हैं। ", 12),
        ("เรือข้ามฟากมักให้บริการตลอดทั้งคืน ", 14),
        ("Những chuyến phà thường chạy suốt đêm. ", 7),
        (f"|{'─' * 60}|{' ' * 60}|\n", 40),
    ],
)
def test_a_thrifty_tokenizer_is_not_taken_for_a_cut(line, bytes_a_token):
    tokens = len(line.encode()) * 500 // bytes_a_token
    assert not is_far_below(tokens, line * 500)
    assert is_far_below(tokens // 5, line * 500)
