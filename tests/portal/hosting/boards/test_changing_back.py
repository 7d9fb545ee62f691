"""Cancelling a change of judge, and what such changes leave behind."""

from django.urls import reverse

from judging.models import Job
from leaderboard import boards
from leaderboard.access import OPERATOR
from leaderboard.workflow import release_claims, switch_judge
from leaderboard.workflow.status import status_of
from portal.review.takedown import take_down
from tests.support.factories import drain, make_entry, make_published, make_recorded, make_team
from tests.support.hosting import Desk, fix_claim
from tests.support.llm import make_llm_judge


def test_a_change_of_judge_can_be_cancelled(benchmark, provider):
    make_published(benchmark)
    desk = Desk(benchmark)
    judge = make_llm_judge(provider, passes=1, official_for=benchmark)
    assert "Cancel the change of judge" in desk.get("manage_boards").text
    desk.post("cancel_switch")
    make_entry(benchmark)
    drain()
    assert judge.jobs.get().state == Job.State.CANCELLED and not provider.requests
    assert boards.official_board(benchmark) is None
    assert benchmark.events.get(action="judge.switch_cancelled").actor == desk.user
    assert desk.user.notices.filter(title__endswith=f"to {judge.name} was cancelled").exists()
    assert desk.post("cancel_switch").status_code == 409


def test_an_entry_whose_book_was_taken_down_is_not_dropped_in_silence(benchmark, provider):
    desk, (team, owner) = Desk(benchmark), make_team()
    published, received = make_published(benchmark, team=team), make_entry(benchmark, team=team)
    drain()
    for entry in (published, received):
        take_down(entry, entry.books[0], OPERATOR, "Private data.")
    judge = make_llm_judge(provider, passes=1)
    benchmark.allowed_judges.add(judge)
    page = desk.client.get(reverse("judge_again", args=["pottery"]), {"judge": judge.name})
    assert page.text.count("a book was taken down</span>") == 2

    board = switch_judge.make_official(benchmark, judge, OPERATOR, approved=True)
    [sentence] = switch_judge.describe_left_behind(board)
    assert published.slug in sentence and received.reference in sentence
    assert received.slug not in sentence
    for person in (owner, desk.user):
        assert person.notices.filter(title__contains="is not on the").count() == 2
    received.refresh_from_db()
    assert status_of(received).name == "judged"


def test_after_an_erratum_visitors_land_on_the_new_claims_if_a_board_there_has_entries(benchmark):
    desk = Desk(benchmark)
    make_recorded(benchmark, ["cccmmm"] * 3)
    switch_judge.show_first(benchmark, boards.first_board(benchmark), OPERATOR)
    draft = fix_claim(benchmark, "K-1", points=("Reworded.",))
    release_claims.release(draft, OPERATOR, "K-1 was wrong.")
    assert str(boards.first_board(benchmark)) == "recorded, version 1"
    make_published(benchmark)
    assert str(boards.first_board(benchmark)) == "offline, version 2"
    assert desk.user.notices.filter(title__contains="offline, version 2 first").exists()
