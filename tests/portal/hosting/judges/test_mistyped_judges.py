import pytest
from django.urls import reverse

from judging import judge_trials
from judging.costs import spend
from judging.models import Book, Judge
from leaderboard.boards import official_board
from tests.support.factories import client_for, drain, make_benchmark, make_entry, make_user
from tests.support.llm import make_llm_judge


@pytest.fixture
def maintainer(db):
    return client_for(make_user(role="maintainer"))


def test_a_failed_trial_adds_nothing_unless_forced_and_then_warns(maintainer, provider, benchmark):
    def add(**more):
        given = {
            "name": "wren",
            "provider": "openai",
            "model": "wren",
            "passes": 1,
            "concurrency": 1,
        }
        address = maintainer.post(
            reverse("new_judge"), given | {"base_url": provider.base_url()} | more
        ).url
        judge_trials.run_waiting()
        return address

    def offered():
        return [
            maintainer.get(reverse(name, args=["pottery"])).text
            for name in ("manage_boards", "manage_limits")
        ]

    provider.failing = "retired"
    page = maintainer.get(add()).text
    assert "The judge was not added." in page and "success" not in page
    assert not any("wren" in page for page in offered())
    address = add(model="wren-2")  # the name is still free
    maintainer.post(f"{address}try/", {"force": ""})
    assert all("wren (its trial failed)" in page for page in offered())
    confirming = maintainer.get(reverse("judge_again", args=["pottery"]), {"judge": "wren"})
    assert "The trial of wren failed" in confirming.text
    add(name="finch", force="on")
    assert Judge.objects.get(name="finch").is_paid

    provider.failing = None
    maintainer.post(f"{address}try/")
    judge_trials.run_waiting()
    assert all("wren" in page and "wren (its" not in page for page in offered())


def test_an_official_judge_with_an_empty_board_can_be_removed(maintainer, provider, benchmark):
    judge = make_llm_judge(provider, official_for=benchmark)
    page = maintainer.get(reverse("site_judge", args=[judge.pk])).text
    assert "Pottery will have no official judge" in page
    host = make_user(role="maintainer", benchmark=benchmark)
    maintainer.post(reverse("remove_judge", args=[judge.pk]))
    assert official_board(benchmark) is None and not Judge.objects.filter(pk=judge.pk).exists()
    assert host.notices.filter(title=f"Pottery: the judge {judge.name} was removed").exists()


def test_removing_a_judge_after_failed_work_keeps_its_spending(maintainer, provider):
    benchmark = make_benchmark(needs_approval=False, run_count=1)
    judge = make_llm_judge(provider, "wren", official_for=benchmark, concurrency=1, passes=1)
    provider.fail_next(None, "bad_json", "retired")
    entry = make_entry(benchmark)
    drain()

    def spent():
        return spend.this_month(benchmark).usd, spend.of_uploads(Book.objects.all(), benchmark).usd

    before = spent()
    assert min(before) > 0
    address = reverse("remove_judge", args=[judge.pk])
    assert "first choose another official judge" in maintainer.post(address).text
    other = make_llm_judge(provider, "finch", official_for=benchmark, passes=1)
    assert "wren was removed" in maintainer.post(address, follow=True).text
    assert spent() == before
    assert "wren" not in maintainer.get(reverse("site_judges")).text
    assert make_llm_judge(provider, "wren", model="openai:wren").pk != judge.pk

    drain()
    for route, argument in (("dashboard", "pottery"), ("review_submission", entry.pk)):
        assert maintainer.get(reverse(route, args=[argument])).status_code == 200
    assert "has results" in maintainer.post(reverse("remove_judge", args=[other.pk])).text
