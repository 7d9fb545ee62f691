"""What judging is likely to cost, worked out before anything is sent."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from judging.core.claims import ClaimSpec
from judging.core.early_stop import passes_needed
from judging.core.humanize import dollars
from judging.llm.config import ModelConfig
from judging.llm.prices import cost_of, is_priced
from judging.llm.prompt import Prompt, claim_part, system_part
from judging.llm.results import Usage

# Technical prose with code and tables needs more tokens than plain English does.
_BYTES_A_TOKEN = 3.5
_REPLY_TOKENS = 500
_SHORTEST_CACHED_PREFIX = 1024


@dataclass(frozen=True)
class Estimate:
    """`cached` assumes that the provider's cache works and, where cells may stop early, that
    their votes agree. `uncached` assumes neither. Both are None for an unpriced model."""

    fewest_requests: int
    requests: int
    tokens: int
    cached: Decimal | None
    uncached: Decimal | None

    def __add__(self, other: "Estimate") -> "Estimate":
        def both(one: Decimal | None, another: Decimal | None) -> Decimal | None:
            return None if one is None or another is None else one + another

        return Estimate(
            self.fewest_requests + other.fewest_requests,
            self.requests + other.requests,
            self.tokens + other.tokens,
            both(self.cached, other.cached),
            both(self.uncached, other.uncached),
        )

    def __str__(self) -> str:
        count = f"{self.requests:,}"
        if self.fewest_requests < self.requests:
            count = f"{self.fewest_requests:,} to {count}"
        size = f"{count} requests, up to about {self.tokens:,} tokens"
        if self.cached is None or self.uncached is None:
            return f"{size}; the price is unknown"
        return f"{size}: about {dollars(self.cached)} cached, {dollars(self.uncached)} uncached"


def estimate(
    config: ModelConfig,
    books: Iterable[tuple[int, Sequence[ClaimSpec]]],
    *,
    passes: int,
    stop_when_decided: bool = False,
) -> Estimate:
    """`books` gives each book's size in bytes and the claims still to be judged in it."""
    fewest = passes_needed([], passes) if stop_when_decided else passes
    system = _tokens(len(system_part(config.instructions).encode()))
    cached: list[tuple[int, Usage]] = []
    uncached: list[tuple[int, Usage]] = []
    claim_sizes: dict[str, int] = {}
    for size, claims in books:
        if not claims:
            continue
        for spec in claims:
            if spec.code not in claim_sizes:
                claim_sizes[spec.code] = len(claim_part(spec).encode())
        prefix = system + _tokens(size)
        claim = _tokens(sum(claim_sizes[spec.code] for spec in claims) // len(claims))
        uncached.append((len(claims) * passes, Usage(prefix + claim, _REPLY_TOKENS)))
        cached += _cached_requests(prefix, claim, len(claims), fewest)
    return Estimate(
        fewest_requests=sum(count for count, _ in cached),
        requests=sum(count for count, _ in uncached),
        tokens=sum(count * usage.total for count, usage in uncached),
        cached=_total(config, cached),
        uncached=_total(config, uncached),
    )


def uncounted_usage(prompt: Prompt, reply: str) -> Usage:
    """An estimate, for a server that answers without token counts."""
    return Usage(input=_tokens(prompt.size), output=_tokens(len(reply.encode())))


def _tokens(size: int) -> int:
    return round(size / _BYTES_A_TOKEN)


def _cached_requests(
    prefix: int, claim: int, cells: int, passes: int
) -> Iterator[tuple[int, Usage]]:
    """Requests that cache the book, requests that cache a claim, and those that only read."""
    whole = prefix + claim
    if prefix < _SHORTEST_CACHED_PREFIX:
        yield cells * passes, Usage(whole, _REPLY_TOKENS)
        return
    written = claim if passes > 1 else 0
    yield 1, Usage(whole, _REPLY_TOKENS, cache_write=prefix + written)
    yield cells - 1, Usage(whole, _REPLY_TOKENS, cache_read=prefix, cache_write=written)
    yield cells * (passes - 1), Usage(whole, _REPLY_TOKENS, cache_read=whole)


def _total(config: ModelConfig, requests: list[tuple[int, Usage]]) -> Decimal | None:
    if not is_priced(config):
        return None
    return Decimal(sum(count * (cost_of(config, usage) or 0) for count, usage in requests))
