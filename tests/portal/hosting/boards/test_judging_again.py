import pytest
from django.core.management import call_command
from django.urls import reverse

from judging import worker
from judging.models import Job
from leaderboard import boards
from leaderboard.access import Viewer
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import status
from tests.support import factories
from tests.support.factories import client_for, drain, make_entry, make_published, make_user
from tests.support.llm import make_llm_judge

CELLS = 3 * len(factories.FACTS)


@pytest.fixture
def maintainer(benchmark):
    return client_for(make_user(role="maintainer", benchmark=benchmark))


@pytest.fixture
def judge(provider, benchmark):
    judge = make_llm_judge(provider, passes=1)
    benchmark.allowed_judges.add(judge)
    return judge


def again(benchmark, judge):
    return f"{reverse('judge_again', args=[benchmark.slug])}?judge={judge.name}"


def first_judge(benchmark):
    return boards.first_board(benchmark).judge


def test_the_estimate_comes_first_and_starts_nothing(benchmark, maintainer, judge):
    make_published(benchmark)
    bookless = factories.make_recorded(benchmark, ["cccmmm"] * 3)
    page = maintainer.get(again(benchmark, judge))
    assert page.context["estimate"].requests == CELLS
    assert list(page.context["left_behind"]) == [bookless]
    assert not judge.jobs.exists()


def test_the_official_board_switches_only_when_every_entry_is_judged(benchmark, maintainer, judge):
    make_published(benchmark), make_published(benchmark)
    factories.make_recorded(benchmark, ["cccmmm"] * 3)
    maintainer.post(again(benchmark, judge))
    one, other = judge.jobs.all()
    worker.work(one.pk)
    assert first_judge(benchmark).name == "recorded"
    assert (
        "1 more published entry" in maintainer.get(reverse("manage_boards", args=["pottery"])).text
    )
    worker.work(other.pk)
    assert first_judge(benchmark) == judge == boards.official_board(benchmark).judge
    counts = {board.judge.name: board.entry_count for board in boards.released_boards(benchmark)}
    assert counts == {"offline": 2, "recorded": 1, judge.name: 2}


def test_withdrawing_the_last_awaited_entry_completes_the_switch(benchmark, maintainer, judge):
    team, owner = factories.make_team()
    entry = make_published(benchmark, team=team)
    maintainer.post(again(benchmark, judge))
    publishing.withdraw(entry, Viewer(owner))
    assert boards.official_board(benchmark).judge == judge
    assert judge.jobs.get().state == Job.State.CANCELLED


def test_approval_does_not_cover_a_submission_that_never_had_one(benchmark, maintainer, judge):
    submission = make_entry(benchmark)
    drain()
    maintainer.post(again(benchmark, judge))
    assert status.status_of(submission).name == "waiting"


def test_choosing_another_judge_stops_the_first_ones_spending(benchmark, maintainer, judge):
    make_published(benchmark)
    maintainer.post(again(benchmark, judge))
    maintainer.post(reverse("judge_again", args=["pottery"]) + "?judge=offline")
    assert judge.jobs.get().state == Job.State.CANCELLED
    assert boards.official_board(benchmark).judge.is_offline


def test_official_for_waits_for_the_published_entries_too(benchmark, provider):
    make_published(benchmark)
    options = ["--model", "openai-compatible:small", "--base-url", provider.url, "--no-try"]
    call_command("add_judge", "next", *options, "--official-for", "pottery")
    assert boards.official_board(benchmark) is None
    drain()
    assert boards.official_board(benchmark).judge.name == "next"


def test_an_imported_judge_cannot_be_run(benchmark, maintainer):
    factories.make_recorded(benchmark, ["cccmmm"] * 3)
    assert maintainer.post(again(benchmark, first_judge(benchmark))).status_code == 409


def test_a_maintainer_chooses_the_board_shown_first(benchmark, maintainer):
    factories.make_recorded(benchmark, ["cccmmm"] * 3)
    for choice, shown in (("offline", "offline"), ("", "recorded")):
        maintainer.post(reverse("show_first", args=["pottery"]), {"judge": choice})
        assert first_judge(benchmark).name == shown
