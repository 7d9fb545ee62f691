"""What requests cost, in US dollars. None means that the price is unknown, never that it is 0."""

from decimal import Decimal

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
# Providers add the reply's schema and their own framing to the input.
_FRAMING_TOKENS = 1000


def cost_of(config: ModelConfig, usage: Usage) -> Decimal | None:
    """The price of one request. Don't give it a sum: long inputs can cost more per token."""
    if config.input_price is not None and config.output_price is not None:
        cached_price = config.input_price if config.cached_price is None else config.cached_price
        fresh = usage.input - usage.cache_read - usage.cache_write
        return (
            (fresh + usage.cache_write * _CACHE_WRITE_SURCHARGE) * config.input_price
            + usage.cache_read * cached_price
            + usage.output * config.output_price
        ) / 1_000_000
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
            tokens, config.model, provider_id=_PRICE_LISTS[config.provider]
        )
    except LookupError:
        return None
    return price.total_price


def is_priced(config: ModelConfig) -> bool:
    return cost_of(config, Usage(input=1)) is not None


def worst_case(config: ModelConfig, prompt: Prompt) -> Usage:
    """The most that a request can cost: one token per byte, all cached, and the longest reply."""
    tokens = prompt.size + _FRAMING_TOKENS
    return Usage(input=tokens, cache_write=tokens, output=config.max_output_tokens)
