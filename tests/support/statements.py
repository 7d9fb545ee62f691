"""A small estate of prices, and books about it with planted errors."""

import io

from judging.core.source_packs.pack_file import Source, write_pack
from judging.statements import sources

WRONG_PRICE = "999 pence"


def price_line(number):
    return f"Glaze number {number} costs {number + 20} pence for each jar."


def price_book(count, wrong=()):
    """`count` statements. Those numbered in `wrong` give WRONG_PRICE."""
    lines = (
        f"Glaze number {n} is sold at {WRONG_PRICE if n in wrong else f'{n + 20} pence'} a jar."
        for n in range(count)
    )
    return "# Prices\n\n" + "\n\n".join(lines) + "\n"


def price_sources(count=40):
    return [Source(f"prices/{number}.txt", price_line(number)) for number in range(count)]


def packed(texts):
    file = io.BytesIO()
    write_pack(texts, file)
    file.seek(0)
    return file


def store_prices(benchmark, count=40):
    return sources.store_pack(benchmark, packed(price_sources(count)), "prices.jsonl.gz")
