"""What judging is likely to cost, and the most that it can, worked out before anything is sent."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from judging.core.claims import ClaimSpec
from judging.core.early_stop import StopRule
from judging.core.humanize import dollars
from judging.llm.caching import Method, method_of, shortest_prefix, stored_lifetime
from judging.llm.config import ModelConfig
from judging.llm.prices import cost_of, is_priced, worst_case_of_size
from judging.llm.prompt import Prompt
from judging.llm.results import Usage

# From NovaMart's recorded calls: Haiku 5.5's tokens, and replies with and without thinking.
BYTES_A_TOKEN = 2.5
THINKING_REPLY_TOKENS, PLAIN_REPLY_TOKENS = 2600, 1000
# On NovaMart's recorded votes, cells that could end after 2 votes took 2.12.
_VOTES_FOR_EACH_NEEDED = 1.06

# How many requests, and what each one uses.
_Requests = tuple[float, Usage]


@dataclass(frozen=True)
class Habits:
    """How a judge's requests go. `judging.costs.history` learns these from its past requests."""

    bytes_a_token: float
    reply_tokens: float  # thinking included
    votes_a_cell: float
    # Of the requests that could read from the cache, the share that does.
    cache_hits: float
    flex_share: float
    # A reply that is cut off or unreadable is billed too.
    requests_a_vote: float = 1
    # How many of the judge's answers these come from. A trial is not counted.
    answers: int = 0

    @classmethod
    def assumed(cls, config: ModelConfig, rule: StopRule) -> "Habits":
        # Current models think unless they are told not to.
        reply = PLAIN_REPLY_TOKENS if config.thinking == "off" else THINKING_REPLY_TOKENS
        return cls(
            BYTES_A_TOKEN,
            reply_tokens=min(reply, config.max_output_tokens),
            votes_a_cell=min(rule.passes, rule.still_needs() * _VOTES_FOR_EACH_NEEDED),
            cache_hits=0 if method_of(config) is Method.NONE else 1,
            flex_share=1 if config.service_tier == "flex" else 0,
        )


@dataclass(frozen=True)
class Estimate:
    """`cached` is the likely cost, and `tokens` the likely count.

    `uncached` is for every pass, with no cache and no flex tier. `ceiling` and `most_tokens` also
    take each request at its worst case. Only requests that fail and are repeated could add to them.
    The costs are None for an unpriced model.
    """

    fewest_requests: int
    requests: int
    tokens: int
    cached: Decimal | None
    uncached: Decimal | None
    ceiling: Decimal | None = None
    most_tokens: int = 0
    answers: int = 0  # as in `Habits`

    def __add__(self, other: "Estimate") -> "Estimate":
        def both(one: Decimal | None, another: Decimal | None) -> Decimal | None:
            return None if one is None or another is None else one + another

        return Estimate(
            self.fewest_requests + other.fewest_requests,
            self.requests + other.requests,
            self.tokens + other.tokens,
            both(self.cached, other.cached),
            both(self.uncached, other.uncached),
            both(self.ceiling, other.ceiling),
            self.most_tokens + other.most_tokens,
            min(self.answers, other.answers),
        )

    @property
    def is_rough(self) -> bool:
        return self.answers < 30

    def __str__(self) -> str:
        count = f"{self.requests:,}"
        if self.fewest_requests < self.requests:
            count = f"{self.fewest_requests:,} to {count}"
        if self.cached is None or self.ceiling is None:
            tokens = f"about {self.tokens:,} tokens and at most {self.most_tokens:,}"
            return f"{count} requests, {tokens}; the price is unknown"
        cost = f"{'roughly' if self.is_rough else 'about'} {dollars(self.cached)}"
        return f"{count} requests, {cost} and at most {dollars(self.ceiling)}"


def estimate(
    config: ModelConfig,
    books: Iterable[tuple[int, Sequence[ClaimSpec]]],
    *,
    passes: int,
    stop_when_decided: bool = False,
    stop_after_agreeing: int = 0,
    habits: Habits | None = None,
) -> Estimate:
    """`books` gives each book's size in bytes and the claims still to be judged in it."""
    rule = StopRule(passes, stop_when_decided, stop_after_agreeing)
    habits = habits or Habits.assumed(config, rule)
    likely: list[_Requests] = []
    uncached: list[_Requests] = []
    worst: list[_Requests] = []
    for shape, copies in Counter(_shapes(config, books)).items():
        whole = Usage(round(shape.mean_size / habits.bytes_a_token), round(habits.reply_tokens))
        likely += [(copies * n, usage) for n, usage in _likely(config, habits, shape, whole)]
        uncached.append((copies * shape.cells * passes, whole))
        most = copies * shape.cells * passes * habits.requests_a_vote
        worst.append((most, worst_case_of_size(config, shape.most_size)))
    requests = round(sum(count for count, _ in uncached))
    return Estimate(
        fewest_requests=requests // passes * rule.still_needs(),
        requests=requests,
        tokens=_tokens(likely),
        cached=_cost(config, likely),
        uncached=_cost(config, uncached),
        ceiling=_cost(config, worst),
        most_tokens=_tokens(worst),
        answers=habits.answers,
    )


def for_separate_requests(
    config: ModelConfig, count: int, size: int, most_size: int, habits: Habits
) -> Estimate:
    """For requests that share no cache and are each sent once. Sizes are in bytes."""
    usage = Usage(round(size / habits.bytes_a_token), round(habits.reply_tokens))
    sent = count * habits.requests_a_vote
    on_flex = sent * habits.flex_share
    likely = [(on_flex, replace(usage, flex=True)), (sent - on_flex, usage)]
    worst = [(sent, worst_case_of_size(config, most_size))]
    return Estimate(
        fewest_requests=count,
        requests=count,
        tokens=_tokens(likely),
        cached=_cost(config, likely),
        uncached=_cost(config, [(count, usage)]),
        ceiling=_cost(config, worst),
        most_tokens=_tokens(worst),
        answers=habits.answers,
    )


def uncounted_usage(prompt: Prompt, reply: str) -> Usage:
    """An estimate, for a server that answers without token counts."""
    return Usage(round(prompt.size / BYTES_A_TOKEN), round(len(reply.encode()) / BYTES_A_TOKEN))


@dataclass(frozen=True)
class _Shape:
    """One book's requests, in bytes."""

    cells: int
    shared_size: int  # 0 where the claim comes first
    mean_size: int
    most_size: int


def _shapes(
    config: ModelConfig, books: Iterable[tuple[int, Sequence[ClaimSpec]]]
) -> Iterator[_Shape]:
    without_book: dict[str, int] = {}
    around_book = None
    for size, claims in books:
        for spec in claims:
            if spec.code not in without_book:
                prompt = config.prompt_for("", spec)
                without_book[spec.code] = prompt.size
                if not prompt.claim_first:
                    around_book = len((prompt.system + prompt.book).encode())
        if sizes := [size + without_book[spec.code] for spec in claims]:
            shared = 0 if around_book is None else around_book + size
            yield _Shape(len(sizes), shared, sum(sizes) // len(sizes), max(sizes))


def _likely(
    config: ModelConfig, habits: Habits, shape: _Shape, whole: Usage
) -> Iterator[_Requests]:
    votes = habits.votes_a_cell * habits.requests_a_vote
    shared = round(shape.shared_size / habits.bytes_a_token)
    if shared < shortest_prefix(config) or shape.cells * habits.votes_a_cell == 1:
        shared = 0
    plan = _stored if method_of(config) is Method.STORED else _marked
    caches_cells = habits.votes_a_cell > 1 and whole.input >= shortest_prefix(config)
    planned = plan(config, whole, shape, shared, votes, caches_cells)
    mixed = [(habits.cache_hits * count, usage) for count, usage in planned]
    mixed.append(((1 - habits.cache_hits) * shape.cells * votes, whole))
    for count, usage in mixed:
        yield count * habits.flex_share, replace(usage, flex=True)
        yield count * (1 - habits.flex_share), usage


def _marked(
    config: ModelConfig, whole: Usage, shape: _Shape, shared: int, votes: float, caches_cells: bool
) -> Iterator[_Requests]:
    """A book's first request, the first of each other cell, and the later passes."""
    cached = whole.input if caches_cells else shared
    yield 1, replace(whole, cache_write=cached)
    yield shape.cells - 1, replace(whole, cache_read=shared, cache_write=cached - shared)
    yield shape.cells * (votes - 1), replace(whole, cache_read=cached)


def _stored(
    config: ModelConfig, whole: Usage, shape: _Shape, shared: int, votes: float, caches_cells: bool
) -> Iterator[_Requests]:
    """The caches, one for the book or one for each cell, and the requests that read them."""
    caches, tokens = 1, shared
    if not shape.shared_size and caches_cells:
        caches, tokens = shape.cells, whole.input
    yield caches, Usage(stored=tokens, stored_token_seconds=tokens * stored_lifetime(config))
    yield shape.cells * votes, replace(whole, cache_read=tokens)


def _tokens(requests: list[_Requests]) -> int:
    return round(sum(count * usage.total for count, usage in requests))


def _cost(config: ModelConfig, requests: list[_Requests]) -> Decimal | None:
    if not is_priced(config):
        return None
    return Decimal(sum(Decimal(n) * (cost_of(config, usage) or 0) for n, usage in requests if n))
