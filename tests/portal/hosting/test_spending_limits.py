from decimal import Decimal

import pytest
from django.urls import reverse

from judging import claimsets, jobs
from judging.core.errors import InputError, NotAllowed
from judging.costs import spend
from judging.models import Benchmark, Job, MonthlySpend
from leaderboard.access import OPERATOR, Viewer
from leaderboard.boards import official_board
from leaderboard.workflow.switch_judge import make_official
from portal.hosting.benchmark_settings import configure
from portal.hosting.spending_limits import limit_benchmark
from tests.support.factories import (
    client_for,
    drain,
    make_benchmark,
    make_claims,
    make_entry,
    make_user,
)
from tests.support.llm import make_llm_judge

LIMITS = reverse("manage_limits", args=["pottery"])


@pytest.fixture
def keeper(benchmark):
    return make_user(role="maintainer", benchmark=benchmark)


@pytest.fixture
def site_keeper(db):
    return client_for(make_user(role="maintainer"))


@pytest.mark.parametrize(("cap", "above"), [("month_cap_usd", 501), ("month_cap_tokens", 10**9)])
def test_a_benchmarks_maintainer_stays_under_its_ceiling(benchmark, keeper, cap, above):
    with pytest.raises(InputError, match="ceiling is 500"):
        configure(benchmark, Viewer(keeper), {cap: above})
    with pytest.raises(NotAllowed):
        configure(benchmark, Viewer(keeper), {cap.replace("month_cap", "ceiling"): above})
    assert configure(benchmark, Viewer(keeper), {cap: 20}) == [cap]

    configure(benchmark, OPERATOR, {cap: above})
    configure(benchmark, Viewer(keeper), {cap: 20})
    assert configure(benchmark, Viewer(keeper), {cap: above}) == [cap]


def test_lowering_the_ceiling_lowers_the_cap(benchmark, keeper, site_keeper):
    assert client_for(keeper).post(LIMITS, {"usd": 9000, "tokens": 1}).status_code == 403
    assert site_keeper.post(LIMITS, {"usd": 20, "tokens": 1000}).status_code == 302
    benchmark.refresh_from_db()
    assert (benchmark.month_cap_usd, benchmark.month_cap_tokens) == (20, 1000)
    assert "up to $20.00" in client_for(keeper).get(reverse("manage", args=["pottery"])).text


def test_a_paid_judge_must_be_allowed_and_others_names_stay_hidden(
    benchmark, keeper, site_keeper, provider
):
    private = make_benchmark("secret", visibility="private")
    judge = make_llm_judge(provider, "nightjar-9", official_for=private)
    client, again = client_for(keeper), reverse("judge_again", args=["pottery"])

    assert "nightjar" not in client.get(reverse("manage_boards", args=["pottery"])).text
    assert "nightjar" not in client.get(again, {"judge": "absent"}).text
    assert client.post(f"{again}?judge=nightjar-9").status_code == 400
    with pytest.raises(NotAllowed):
        make_official(benchmark, judge, Viewer(keeper), approved=True)
    assert official_board(benchmark) is None

    site_keeper.post(LIMITS, {"usd": 500, "tokens": 1000, "judges": [judge.pk]})
    assert client.post(f"{again}?judge=nightjar-9").status_code == 302
    assert official_board(benchmark).judge == judge
    with pytest.raises(InputError, match="another official judge first"):
        limit_benchmark(benchmark, OPERATOR, usd=Decimal(1), tokens=1, judges=[])


def test_the_first_judge_must_be_allowed_too(db, provider):
    benchmark = Benchmark.objects.create(slug="pottery", name="Pottery")
    claimsets.draft(benchmark, make_claims(), strata=[])
    keeper, judge = (
        make_user(role="maintainer", benchmark=benchmark),
        make_llm_judge(provider, "wren"),
    )
    assert "wren" not in client_for(keeper).get(reverse("manage", args=["pottery"])).text
    with pytest.raises(NotAllowed):
        configure(benchmark, Viewer(keeper), {"first_judge": judge})
    configure(benchmark, OPERATOR, {"first_judge": judge})
    assert "wren" in client_for(keeper).get(reverse("manage", args=["pottery"])).text


def test_the_sites_ceiling_holds_over_all_benchmarks(site_keeper, provider):
    judge = make_llm_judge(provider, passes=1, concurrency=2)
    for slug in ("pottery", "weaving"):
        benchmark = make_benchmark(slug, needs_approval=False)
        make_official(benchmark, judge, OPERATOR, approved=True)
        make_entry(benchmark)
    assert site_keeper.post(reverse("site_judges"), {"usd": "0.08"}).status_code == 302
    drain()

    paid = Job.objects.filter(judge=judge).order_by("pk")
    assert [job.state for job in paid] == ["done", "paused"]
    assert "site's spending ceiling" in paid[1].pause_reason
    assert MonthlySpend.objects.filter(spent_usd__gt=0).count() == 2
    assert spend.of_site(paid[0].created_at).usd <= Decimal("0.08")

    site_keeper.post(reverse("site_judges"), {"usd": ""})
    jobs.resume(paid[1], actor=None)
    drain()
    assert [job.state for job in paid.all()] == ["done", "done"]
