"""How the loopback provider counts tokens, caches them, limits them and charges for them."""

import hashlib
import json
import math
import time
from collections import deque
from dataclasses import dataclass

# Haiku 5.5's and GPT-6 Luna's, in dollars for a million tokens; Gemini's for an hour's storage.
FRESH, READ, WRITTEN, OUTPUT, STORED = 0.10, 0.01, 0.125, 0.50, 1.0
CACHE_SECONDS = 300
_TOKENS_A_STEP = 128  # a cache that works without markers keeps a prefix in such steps


@dataclass(frozen=True)
class Counting:
    bytes_a_token: float = 4
    output: int | None = None  # for each reply, thinking included; None counts its text

    def tokens(self, text):
        return math.ceil(len(text.encode()) / self.bytes_a_token)


RECORDED = Counting(bytes_a_token=2.5, output=2600)  # as in NovaMart's calls to Haiku 5.5


@dataclass(frozen=True)
class Bill:
    """Input tokens by how they are charged, and output tokens, some of which are thinking."""

    fresh: int = 0
    read: int = 0
    written: int = 0
    output: int = 0
    thinking: int = 0
    flex: bool = False

    @property
    def input(self):
        return self.fresh + self.read + self.written

    @property
    def billed_input(self):
        return self.fresh + 0.1 * self.read + 1.25 * self.written

    @property
    def usd(self):
        full = FRESH * self.fresh + READ * self.read + WRITTEN * self.written + OUTPUT * self.output
        return full / (2e6 if self.flex else 1e6)


@dataclass
class StoredCache:
    """One of Gemini's explicit caches. Making it is billed as input, and keeping it by the hour."""

    blocks: list
    tokens: int
    made: float
    ends: float
    deleted: bool = False

    @property
    def is_live(self):
        return time.monotonic() < self.ends

    @property
    def usd(self):
        hours = (min(self.ends, time.monotonic()) - self.made) / 3600
        return self.tokens * (FRESH + STORED * hours) / 1e6


def shortest_cached(model):
    return 4096 if "haiku-4-5" in model or "gemini-3" in model else 1024


def prefixes(asked, counting, *, unasked):
    """The key and length of each prefix that this request lets the provider cache."""
    unasked = unasked and not any(block.marked for block in asked.blocks)
    digest = hashlib.sha256(json.dumps([asked.model, asked.schema]).encode())
    step = int(_TOKENS_A_STEP * counting.bytes_a_token)
    size, found = 0, []
    for block in asked.blocks:
        data = block.text.encode()
        for start in range(0, len(data), step):
            digest.update(data[start : start + step])
            if unasked and start + step < len(data):
                found.append((digest.digest(), size + int((start + step) / counting.bytes_a_token)))
        size += counting.tokens(block.text)
        if block.marked or unasked:
            found.append((digest.digest(), size))
    return [(key, size) for key, size in found if size >= shortest_cached(asked.model)]


class TokenLimit:
    """At most `tokens`, cached ones and output included, in any `seconds`."""

    def __init__(self, tokens, seconds=60.0):
        self.tokens, self.seconds = tokens, seconds
        self._recent = deque()

    def admits(self, tokens):
        now = time.monotonic()
        while self._recent and self._recent[0][0] <= now - self.seconds:
            self._recent.popleft()
        if sum(used for _, used in self._recent) + tokens > self.tokens:
            return False
        self._recent.append((now, tokens))
        return True


def as_ollama_reads(blocks, counting, context):
    """The tokens read. Each part is a message, and all but the first and last may be dropped."""
    sizes = [counting.tokens(block.text) for block in blocks]
    while sum(sizes) > context and len(sizes) > 2:
        del sizes[1]
    return min(sum(sizes), context)
