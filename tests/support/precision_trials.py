"""How often precision's interval covers the truth, from a book's text to the judge's reply."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from unittest.mock import patch

from judging.core.source_packs.index import open_index
from judging.core.source_packs.pack_file import check_pack
from judging.core.statements import draw
from judging.llm.config import configure
from judging.worker.statement_inputs import check
from leaderboard.core.precision.summary import BookSample, summarise
from tests.support.provider import knowing
from tests.support.statements import WRONG_PRICE, packed, price_book, price_sources

_UNCHECKABLE = "Visitor {} is said to have liked the shop."


def coverage(provider, folder, *, sizes, share, per_book, trials):
    """The percentage of trials, and the intervals' mean width in points.

    `share` of each book's prices are right. Each trial has its own nonce.
    """
    planted = knowing([WRONG_PRICE])
    provider.vote = lambda asked: "unknown" if "Visitor" in asked.statement else planted(asked)
    config = configure("openai-compatible:loopback", base_url=provider.base_url())
    texts = price_sources(max(sizes))
    digest = check_pack(packed(texts), "prices").digest
    index = open_index(folder, [], digest, lambda: packed(texts))

    chance, books, right = random.Random(0), [], 0
    for size in sizes:
        wrong = set(chance.sample(range(size), round(size * (1 - share))))
        gossip = "\n".join(f"- {_UNCHECKABLE.format(n)}" for n in range(size // 4))
        books.append(f"{price_book(size, wrong)}\n{gossip}\n")
        right += 1 - len(wrong) / size
    truth = round(100 * right / len(sizes), 1)

    @cache  # this judge always gives the same reply, so each statement is sent once
    def verdict(statement):
        return check(config, statement, lambda: index).reply.value

    covered = width = 0
    split_once = patch.object(draw, "distinct_statements", cache(draw.distinct_statements))
    with split_once, ThreadPoolExecutor(4) as pool:
        for trial in range(trials):
            orders = [draw.draw_order(b, f"nonce {trial}", run) for run, b in enumerate(books, 1)]
            samples = [BookSample(len(o), list(pool.map(verdict, o[:per_book]))) for o in orders]
            low, high = summarise(samples)["ci95"]
            covered += low <= truth <= high
            width += high - low
    return 100 * covered / trials, width / trials
