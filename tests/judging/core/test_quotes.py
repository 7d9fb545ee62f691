import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.quotes import QuoteFinder

BOOK = """# Ferries

The **night ferry** leaves from `pier_9`
at 23:40 — it's never   late.

> Tickets cost 2.50 and
> bikes go free.

1. Board early
2. Sit [on deck](https://example.org/deck) if dry

| route | seats |
|---|---|
| Île Verte | 130 seats |

Sailings stop when wind >= 40 knots or below -5 degrees.<br>Tea &amp; cake are sold.
"""


def passage(quote, book=BOOK):
    span = QuoteFinder(book).locate(quote)
    return span and book[slice(*span)]


@pytest.mark.parametrize(
    ("quote", "expected"),
    [
        ("leaves from `pier_9`", "leaves from `pier_9`"),
        ("The night ferry leaves", "The **night ferry** leaves"),
        ("from pier\\_9 at 23:40", "from `pier_9`\nat 23:40"),
        ("“23:40 - It’s never late.”", "23:40 — it's never   late"),
        ("cost 2.50 and bikes go", "cost 2.50 and\n> bikes go"),
        ("cost 2.50 and > bikes go", "cost 2.50 and\n> bikes go"),
        (
            "Board early Sit on deck if",
            "Board early\n2. Sit [on deck](https://example.org/deck) if",
        ),
        ("Board early 2. Sit on", "Board early\n2. Sit [on"),
        ("Île Verte: 130 seats", "Île Verte | 130 seats"),
        (unicodedata.normalize("NFD", "Île Verte"), "Île Verte"),
        ("−5 degrees. Tea & cake", "-5 degrees.<br>Tea &amp; cake"),
        ("Tickets cost ... go free", "Tickets cost 2.50 and\n> bikes go free"),
        ("Tickets […] bikes go free", "Tickets cost 2.50 and\n> bikes go free"),
        ("…bikes go free . . .", "bikes go free"),
    ],
)
def test_a_retyped_quote_is_found(quote, expected):
    assert passage(quote) == expected


@pytest.mark.parametrize(
    "quote",
    [
        "",
        " ... ",
        "**",
        "the day ferry leaves",
        "it's late",
        "Tickets cost 250",
        "30 seats",
        "wind <= 40 knots",
        "wind = 40 knots",
        "below 5 degrees",
        "bikes go free ... Tickets cost",
        "the ... at ... if",
    ],
)
def test_what_the_book_does_not_say_is_not_found(quote):
    assert passage(quote) is None


def test_an_ellipsis_takes_the_tightest_passage_and_does_not_span_the_book():
    filler = "word " * 2000
    assert passage("the harbour … shut", "the harbour is old; the harbour is shut") == (
        "the harbour is shut"
    )
    assert passage("the harbour … shut", f"the harbour {filler} shut") is None


def test_offsets_survive_characters_that_fold_to_another_length():
    book = "🚢 Straße ﬁnal 渡し船は**毎晩**出る cafe\u0301!"
    assert passage("STRASSE final", book) == "Straße ﬁnal"
    assert passage("船は毎晩出る café", book) == "船は**毎晩**出る cafe\u0301"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(), st.text())
def test_any_span_lies_within_the_text(book, quote):
    span = QuoteFinder(book + quote.upper()).locate(quote)
    assert span is None or 0 <= span[0] < span[1] <= len(book + quote.upper())


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("abcé", min_size=1), min_size=1), st.sampled_from(["\n", "** ", " `"]))
def test_spacing_and_marks_never_hide_a_quote(words, separator):
    assert QuoteFinder(separator.join(words)).locate(" ".join(words))
