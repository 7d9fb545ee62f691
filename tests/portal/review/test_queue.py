import pytest
from django.urls import reverse
from django.utils import timezone

from judging import claimsets, jobs
from judging.models import Book, Verdict
from leaderboard.access import OPERATOR, Viewer
from leaderboard.models import Entry
from leaderboard.workflow import publish as publishing
from portal.review import queue_place
from portal.review.queue import Filters, queued
from tests.support.factories import (
    FACTS,
    client_for,
    drain,
    make_benchmark,
    make_claims,
    make_entry,
    make_published,
    make_user,
)
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.reviewing import books_with_an_aside, cell_of, cell_url, post_appeal, post_ruling


def change(verdict, **fields):
    Verdict.objects.filter(pk=verdict.pk).update(**fields)


def listing(benchmark, viewer=OPERATOR, **filters):
    items = queued(benchmark, viewer, Filters(**filters))
    return [(item.claim, *item.reasons) for item in items]


def sampled(benchmark):
    return {item.verdict_id for item in queued(benchmark, OPERATOR, Filters(reason="sample"))}


@pytest.fixture
def doubted(entry, member):
    """One cell for each reason, in an order that neither claims nor runs follow."""
    post_appeal(member, entry, cell_of(entry, "K-6", 3))
    change(cell_of(entry, "K-6", 2), value="", is_unanswered=True)
    change(cell_of(entry, "K-5", 3), is_split=True, is_at_odds=True)
    change(cell_of(entry, "K-6", 1), lacks_quote=True)
    change(cell_of(entry, "K-5", 2), is_at_odds=True)
    change(cell_of(entry, "K-5", 1), value="contradicted")
    return entry


def test_what_is_most_likely_wrong_comes_first_and_the_sample_last(benchmark, doubted):
    found = listing(benchmark)
    assert found[:6] == [
        ("K-6", "appeal"),
        ("K-6", "unanswered"),
        ("K-5", "split", "at_odds"),
        ("K-6", "no_quote"),
        ("K-5", "at_odds"),
        ("K-5", "contradicted"),
    ]
    assert [reasons for _, *reasons in found[6:]] == [["sample"]] * 5


def test_the_queue_filters_by_claim_label_and_reason(benchmark, doubted, reviewer):
    label = doubted.books[2].label
    assert len(listing(benchmark, claim="K-5")) == 3
    assert listing(benchmark, claim="K-6", label=label[:8].upper()) == [("K-6", "appeal")]
    assert listing(benchmark, reason="at_odds") == [("K-5", "split", "at_odds"), ("K-5", "at_odds")]
    assert listing(benchmark, label=doubted.reference) == listing(benchmark)
    url = reverse("queue", args=[benchmark.slug])
    page = reviewer.get(url, {"claim": "K-5", "label": label, "reason": "split"}).context["page"]
    assert [item.verdict_id for item in page] == [cell_of(doubted, "K-5", 3).pk]
    assert "No cell in the queue matches" in reviewer.get(url, {"reason": "nonsense"}).text


def test_a_closed_review_keeps_only_what_needs_an_answer(benchmark, doubted):
    Entry.objects.update(review_closed_at=timezone.now())
    assert listing(benchmark) == [("K-6", "appeal"), ("K-6", "unanswered")]
    assert len(listing(benchmark, closed=True)) == 6
    publishing.reject(doubted, OPERATOR)
    assert listing(benchmark, closed=True) == []


def test_a_book_that_cannot_be_read_keeps_only_what_needs_an_answer(benchmark, doubted):
    Book.objects.update(holds_canary=True)
    assert listing(benchmark) == [("K-6", "appeal"), ("K-6", "unanswered")]


def test_the_sample_is_seeded_by_the_nonce_and_does_not_refill(benchmark, entry, reviewer):
    Entry.objects.update(nonce="first")
    for number, book in enumerate(entry.books):
        Book.objects.filter(pk=book.pk).update(label=f"label{number}")
    drawn = sampled(benchmark)
    assert len(drawn) == 5
    assert {v.value for v in Verdict.objects.filter(pk__in=drawn)} == {"correct"}
    ruled = Verdict.objects.get(pk=min(drawn))
    post_ruling(reviewer, ruled, "missing")
    assert sampled(benchmark) == drawn - {ruled.pk}
    Entry.objects.update(nonce="second")
    assert sampled(benchmark) - drawn


def test_the_sample_is_a_tenth_of_a_large_submission_and_waits_for_its_last_cell(db):
    benchmark = make_benchmark(claims=make_claims({f"C-{n}": f"Fact {n}." for n in range(24)}))
    entry = make_entry(benchmark)
    drain()
    Verdict.objects.update(value="correct")
    assert len(sampled(benchmark)) == 8
    change(cell_of(entry, "C-0"), value="")
    assert sampled(benchmark) == set()


def test_reviewers_are_not_offered_their_own_teams_cells(benchmark, entry, team):
    insider = Viewer(make_user(team=team, role="reviewer", benchmark=benchmark))
    assert len(listing(benchmark, insider)) == 5
    make_user(role="reviewer", benchmark=benchmark)
    assert listing(benchmark, insider) == []


def test_a_new_judge_that_differs_from_an_earlier_ruling_is_queued(benchmark, reviewer, provider):
    entry = make_published(benchmark, [book_quoting("K-1", "K-2") for _ in range(3)])
    post_ruling(reviewer, cell_of(entry, "K-1"), "partial")
    post_ruling(reviewer, cell_of(entry, "K-2"), "correct")
    make_llm_judge(provider, official_for=benchmark, passes=1)
    assert listing(benchmark) == []
    drain()
    assert listing(benchmark) == [("K-1", "overturns")]
    anew = cell_of(entry, "K-1", judge="model")
    screen = reviewer.get(reverse("review_cell", args=[anew.pk])).text
    assert "Under offline, a reviewer ruled" in screen
    post_ruling(reviewer, anew, "correct")
    assert listing(benchmark) == []


def test_only_the_official_judges_doubts_are_queued_unless_another_is_asked_for(
    benchmark, entry, provider
):
    make_llm_judge(provider, official_for=benchmark)
    assert listing(benchmark) == []
    assert len(listing(benchmark, judge="offline")) == 5


def test_of_a_draft_version_only_unanswered_cells_are_queued(benchmark, entry, reviewer):
    draft = claimsets.draft(benchmark, make_claims(FACTS | {"K-7": "Kilns hum."}), strata=[])
    jobs.open_job(draft, cell_of(entry, "K-1").judge, entry.books)
    drain()
    change(cell_of(entry, "K-7", 1), is_split=True)
    change(cell_of(entry, "K-7", 2), value="", is_unanswered=True)
    assert listing(benchmark, claim="K-7") == [("K-7", "unanswered")]
    assert post_ruling(reviewer, cell_of(entry, "K-7", 2), "missing").status_code == 302
    assert listing(benchmark, claim="K-7") == []


@pytest.mark.parametrize("route", ["queue", "dashboard", "review_submissions", "audit"])
def test_list_pages_take_as_many_queries_for_many_submissions_as_for_one(
    benchmark, entry, maintainer, queries_of, route
):
    url = reverse(route, args=[benchmark.slug])
    for_one = queries_of(maintainer, url)
    for _ in range(3):
        make_entry(benchmark, books_with_an_aside())
    drain()
    assert queries_of(maintainer, url) == for_one <= 35


def test_key_presses_derive_no_queue_and_skip_what_others_ruled(
    benchmark, entry, reviewer, maintainer, monkeypatch
):
    cells = [Verdict.objects.get(pk=item.verdict_id) for item in queued(benchmark, OPERATOR)]
    assert "Queue (5)" in reviewer.get(cell_url(cells[0])).text
    post_ruling(maintainer, cells[1], "correct")
    monkeypatch.delattr(queue_place, "queued")
    onward = post_ruling(reviewer, cells[0], "correct").url
    assert onward == cell_url(cells[2], f"?after={cells[0].pk}")
    assert "Queue (3)" in reviewer.get(onward).text


def test_opening_a_cell_from_a_list_sees_a_new_appeal(benchmark, entry, reviewer, member):
    first = Verdict.objects.get(pk=queued(benchmark, OPERATOR)[0].verdict_id)
    reviewer.get(cell_url(first))
    post_appeal(member, entry, cell_of(entry, "K-6"))
    assert "Queue (6)" in reviewer.get(cell_url(first)).text


def test_long_lists_come_in_pages(db):
    benchmark = make_benchmark(claims=make_claims({f"C-{n:03}": f"Fact {n}." for n in range(101)}))
    maintainer = client_for(make_user(role="maintainer"))
    entry = make_entry(benchmark)
    drain()
    entry.flags.all().delete()
    for n in range(21):
        entry.flags.create(kind="canary" if n == 20 else "duplicate", detail=f"Finding {n}.")
    url = reverse("review_submission", args=[entry.pk])
    first, second = (maintainer.get(url, {"page": n}).text for n in (1, 2))
    assert [("C-099" in page, "C-100" in page) for page in (first, second)] == [
        (True, False),
        (False, True),
    ]
    assert "20 of 21 flags" in first
    assert ("Finding 20." in first, "Finding 19." in first) == (True, False)


@pytest.mark.parametrize("parameter", ["page", "publish_page"])
def test_the_dashboard_lists_fifty_submissions_at_a_time(benchmark, entry, reviewer, parameter):
    score = entry.scores.get(basis="reviewed")
    for n in range(50):
        score.pk, score.entry = None, benchmark.entries.create(slug=f"more-{n}")
        score.save()
    Entry.objects.update(review_closed_at=None if parameter == "page" else timezone.now())
    url = reverse("dashboard", args=[benchmark.slug])
    first, second = reviewer.get(url).text, reviewer.get(url, {parameter: 2}).text
    assert f"?{parameter}=2" in first
    assert (score.entry.reference in first, score.entry.reference in second) == (False, True)
