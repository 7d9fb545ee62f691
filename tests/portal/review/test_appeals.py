import threading

import pytest
from django.db import connection
from django.urls import reverse

from judging.core.errors import Conflict
from judging.models import Benchmark
from leaderboard.access import OPERATOR, Viewer
from leaderboard.workflow import publish as publishing
from portal.review import appeals
from portal.review.models import Appeal
from portal.submissions.models import Notice
from tests.support.factories import FACTS, drain, make_benchmark, make_entry, make_team
from tests.support.reviewing import (
    ASIDE,
    books_with_an_aside,
    cell_of,
    cell_url,
    post_appeal,
    post_ruling,
)


def team_page(member, entry):
    return member.get(reverse("submission", args=[entry.pk])).text


@pytest.mark.parametrize(
    ("value", "outcome"), [("correct", ">accepted"), ("missing", "not accepted")]
)
def test_a_team_appeals_a_miss_and_gets_the_answer(entry, member, reviewer, value, outcome):
    cell = cell_of(entry, "K-6")
    assert post_appeal(member, entry, cell, "broken **ware** is … by hand").status_code == 302
    assert Appeal.objects.get().passage == "Broken ware is paid back by hand"
    assert "waiting for a reviewer" in team_page(member, entry)
    assert "<mark>Broken ware is paid back by hand</mark>" in reviewer.get(cell_url(cell)).text

    unexplained = post_ruling(reviewer, cell, value, appeal_seen="true")
    assert "answer in your own words" in unexplained.text
    post_ruling(reviewer, cell, value, "I read the <last> line.", appeal_seen="true")

    page = team_page(member, entry)
    assert outcome in page and "I read the &lt;last&gt; line." in page
    assert "reviewer@example.org" not in page
    assert "appeal" in Notice.objects.filter(user__email="wren@example.org").first().title


def test_a_passage_that_is_not_in_the_book_costs_nothing_and_keeps_the_text(entry, member):
    response = post_appeal(member, entry, cell_of(entry, "K-6"), FACTS["K-6"], "Look again.")
    assert response.status_code == 400
    assert "That passage is not in book" in response.text and "Look again." in response.text
    assert appeals.appeals_left(entry) == 5


def test_only_misses_can_be_appealed_and_each_once(benchmark, entry, member, reviewer):
    post_ruling(reviewer, cell_of(entry, "K-5"), "correct")
    post_ruling(reviewer, cell_of(entry, "K-2"), "partial")
    tried = ["K-1", "K-5", "K-2", "K-6", "K-6"]
    statuses = [post_appeal(member, entry, cell_of(entry, code)).status_code for code in tried]
    assert statuses == [400, 400, 302, 302, 400]
    offered = member.get(reverse("appeal", args=[entry.pk])).context["misses"]
    assert [(miss.claim.code, miss.book.run.number) for miss in offered] == [
        (code, run) for code in ("K-5", "K-6") for run in (2, 3)
    ]
    anothers = make_entry(benchmark, books_with_an_aside())
    drain()
    assert post_appeal(member, entry, cell_of(anothers, "K-6")).status_code == 404


def test_appeals_are_limited_whatever_their_answer(entry, member, reviewer):
    Benchmark.objects.update(appeal_limit=1)
    post_appeal(member, entry, cell := cell_of(entry, "K-6"))
    post_ruling(reviewer, cell, "correct", "Agreed.", appeal_seen="true")
    assert "reached its limit" in post_appeal(member, entry, cell_of(entry, "K-5")).text
    assert "no appeals left" in team_page(member, entry)
    assert Appeal.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_simultaneous_appeals_cannot_pass_the_limit():
    team, owner = make_team()
    entry = make_entry(make_benchmark(appeal_limit=1), books_with_an_aside(), team=team)
    drain()
    start, refused = threading.Barrier(3), []

    def appeal(run):
        cell = cell_of(entry, "K-6", run)
        start.wait()
        try:
            appeals.file_appeal(entry, cell, Viewer(owner), ASIDE, "See here.")
        except Conflict:
            refused.append(run)
        finally:
            connection.close()

    threads = [threading.Thread(target=appeal, args=[run]) for run in (1, 2, 3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (Appeal.objects.count(), len(refused)) == (1, 2)


def test_only_the_team_appeals(entry, client, outsider, reviewer, maintainer):
    for who, status in [(client, 302), (outsider, 404), (reviewer, 403), (maintainer, 403)]:
        assert post_appeal(who, entry, cell_of(entry, "K-6")).status_code == status
    assert not Appeal.objects.exists()


@pytest.mark.parametrize("cell", ["x", "²", "-1", "9" * 30])
def test_an_odd_cell_number_is_not_found(entry, member, cell):
    assert member.get(reverse("appeal", args=[entry.pk]), {"cell": cell}).status_code == 404


def test_a_published_entry_can_appeal_but_a_rejected_one_cannot(entry, member):
    publishing.publish(entry, OPERATOR)
    assert post_appeal(member, entry, cell_of(entry, "K-6")).status_code == 302
    publishing.reject(entry, OPERATOR, "Wrong benchmark.")
    assert "is rejected" in post_appeal(member, entry, cell_of(entry, "K-5")).text


def test_sealing_hides_appeals_and_their_answers_and_takes_no_more(entry, member, reviewer):
    post_appeal(member, entry, cell := cell_of(entry, "K-6"))
    post_ruling(reviewer, cell, "missing", "It omits the teapots.", appeal_seen="true")
    Benchmark.objects.update(visibility="sealed")
    page = team_page(member, entry)
    assert "teapots" not in page and "K-6" not in page and "Appeal" not in page
    # A hit and a miss get one answer, so that appealing cannot probe for verdicts.
    for code in ("K-1", "K-5"):
        response = post_appeal(member, entry, cell_of(entry, code))
        assert response.status_code == 409 and "cannot appeal on a sealed" in response.text
