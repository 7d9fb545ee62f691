import pytest

from judging.core.quotes import QuoteFinder
from judging.core.replies import Reply, is_at_odds, lacks_quote, locate_quotes


def reply(verdict, points, forbidden=(), quotes=()):
    return Reply(
        points=[{"quotes": list(quotes), "found": found} for found in points],
        forbidden=[{"quotes": [], "found": found} for found in forbidden],
        justification="",
        book_evidence="none",
        verdict=verdict,
    )


@pytest.mark.parametrize(
    ("points", "forbidden", "consistent"),
    [
        ([True, True], [False], {"correct"}),
        ([True, False], [False], {"partial", "contradicted"}),
        ([False, False], [], {"partial", "missing", "contradicted"}),
        ([True, True], [False, True], {"contradicted"}),
        ([], [], {"correct", "partial", "missing", "contradicted"}),
    ],
)
def test_only_some_verdicts_fit_a_replys_findings(points, forbidden, consistent):
    verdicts = ("correct", "partial", "missing", "contradicted")
    assert {v for v in verdicts if not is_at_odds(reply(v, points, forbidden))} == consistent


@pytest.mark.parametrize(
    ("verdict", "quotes", "is_lacking"),
    [
        ("correct", [], True),
        ("correct", ["Buses run."], True),
        ("correct", ["Buses run.", "ferries  **run**"], False),
        ("missing", [], False),
    ],
)
def test_a_correct_vote_needs_one_quote_that_the_book_has(verdict, quotes, is_lacking):
    answer = reply(verdict, [True], quotes=quotes)
    assert lacks_quote(answer, locate_quotes(answer, QuoteFinder("Ferries run."))) == is_lacking
