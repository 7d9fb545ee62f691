"""A small benchmark with sources, and the steps of checking its statements through the pages."""

from django.urls import reverse

from judging.core.source_packs.pack_file import Source
from judging.models.statements import Statement
from judging.statements import sources
from leaderboard.precision import checking
from tests.support import statements
from tests.support.factories import drain, make_entry

QUOTE = "COURIER_FEE = 12  # euros for each parcel"
WRONG = "The courier fee is 15 euros for each parcel."
BOOK = (
    f"# Shipping\n\n{WRONG} Quillon found that the kiln is fired on Mondays. Mugs ship in crates."
)


def packed(text=QUOTE):
    file = statements.packed([Source("fees.py", text), Source("kiln.md", "Fired on Mondays.")])
    file.name = "sources.jsonl.gz"
    return file


def entry_with_an_error(benchmark, **options):
    entry = make_entry(benchmark, [BOOK] * benchmark.run_count, system_name="Quillon", **options)
    drain()
    entry.refresh_from_db()
    return entry


def turn_on(benchmark, judge=None):
    pack = sources.store_pack(benchmark, packed(), "sources.jsonl.gz")
    return checking.turn_on(benchmark, pack=pack, judge=judge, per_book=5)


def wrong_statement(entry, run=1):
    return Statement.objects.get(setup__is_current=True, book=entry.books[run - 1], text=WRONG)


def check_url(statement):
    return reverse("check_statement", args=[statement.setup.benchmark.slug, statement.pk])


def post_check(client, statement, value, quote=QUOTE, **fields):
    return client.post(check_url(statement), {"value": value, "quote": quote} | fields)


def post_ruling(client, statement, value, reason="See the fee table.", **fields):
    seen = statement.labels.filter(is_ruling=True).count()
    data = {"value": value, "quote": QUOTE, "reason": reason, "rulings_seen": seen}
    return client.post(reverse("review_statement", args=[statement.pk]), data | fields)
