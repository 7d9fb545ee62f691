"""What requests cost, in US dollars. None means that the price is unknown, never that it is 0."""

from dataclasses import replace
from decimal import Decimal

from judging.llm.caching import Method, method_of, stored_lifetime
from judging.llm.config import ModelConfig
from judging.llm.prompt import Prompt
from judging.llm.results import Usage

# A compatible server can give any name to any model, so the name says nothing of its price.
_PRICE_LISTS = {
    "google": "google",
    "vertex": "google",
    "anthropic": "anthropic",
    "bedrock": "aws",
    "openai": "openai",
}
_CACHE_WRITE_SURCHARGE = Decimal("1.25")
_FLEX_SHARE = Decimal("0.5")
# For a million tokens in a stored cache, for an hour. genai-prices does not list these.
_FLASH_STORAGE, _OTHER_STORAGE = Decimal(1), Decimal("4.5")
# Providers add the reply's schema and their own framing to the input.
_FRAMING_TOKENS = 1000


def cost_of(config: ModelConfig, usage: Usage) -> Decimal | None:
    """The price of one request. Don't give it a sum: long inputs can cost more per token."""
    cost = _standard_cost(config, usage)
    if cost is None:
        return None
    if usage.flex:
        # The list gives the standard price for a model whose flex price it lacks.
        listed = None if config.input_price is not None else _listed(config, usage, tier="flex")
        cost = listed if listed is not None and listed < cost else cost * _FLEX_SHARE
    if usage.stored:
        cost += _standard_cost(config, Usage(input=usage.stored)) or 0
    an_hour = _FLASH_STORAGE if "flash" in config.model else _OTHER_STORAGE
    return cost + usage.stored_token_seconds * an_hour / 3600 / 1_000_000


def _standard_cost(config: ModelConfig, usage: Usage) -> Decimal | None:
    if config.input_price is not None and config.output_price is not None:
        cached_price = config.input_price if config.cached_price is None else config.cached_price
        fresh = usage.input - usage.cache_read - usage.cache_write
        return (
            (fresh + usage.cache_write * _CACHE_WRITE_SURCHARGE) * config.input_price
            + usage.cache_read * cached_price
            + usage.output * config.output_price
        ) / 1_000_000
    return _listed(config, usage)


def _listed(config: ModelConfig, usage: Usage, *, tier: str = "") -> Decimal | None:
    if config.provider not in _PRICE_LISTS:
        return None
    import genai_prices  # Its tables take a third of a second to load.

    tokens = genai_prices.Usage(
        input_tokens=usage.input,
        output_tokens=usage.output,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
    )
    try:
        price = genai_prices.calc_price(
            tokens,
            # An ARN ends in its model's ID, unless it hides the model.
            config.model.rpartition("/")[2] if config.model.startswith("arn:") else config.model,
            provider_id=_PRICE_LISTS[config.provider],
            price_context={"service_tier": tier} if tier else None,
        )
    except LookupError:
        return None
    return price.total_price


def is_priced(config: ModelConfig) -> bool:
    return cost_of(config, Usage(input=1)) is not None


def worst_case(config: ModelConfig, prompt: Prompt) -> Usage:
    return worst_case_of_size(config, prompt.size)


def worst_case_of_size(config: ModelConfig, size: int) -> Usage:
    """The most that a request can cost: one token per byte, all cached, and the longest reply.

    It is not priced as flex, since a provider may serve a flex request on its standard tier.
    """
    tokens = size + _FRAMING_TOKENS
    usage = Usage(input=tokens, cache_write=tokens, output=config.max_output_tokens)
    if method_of(config) is not Method.STORED:
        return usage
    return replace(usage, stored=size, stored_token_seconds=size * stored_lifetime(config))
