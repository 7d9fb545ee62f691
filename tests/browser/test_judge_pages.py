from playwright.sync_api import expect

from judging import judge_trials
from judging.models import Judge
from leaderboard.access import OPERATOR
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import switch_judge
from tests.support import factories
from tests.support.browsing import inspect, sign_in


def test_a_maintainer_adds_a_judge_and_sees_it_tried(page, live_server, provider):
    benchmark = factories.make_benchmark(run_count=1)
    sign_in(page, live_server.url, factories.make_user(role="maintainer").email)
    page.goto(f"{live_server.url}/judges/")
    page.get_by_role("link", name="Add a judge").click()
    page.get_by_label("Name", exact=True).fill("gpt-5.6")
    page.get_by_label("Provider").select_option("openai")
    page.get_by_label("Model", exact=True).fill("gpt-5.6")
    page.get_by_label("Base URL").fill(provider.base_url())
    page.get_by_label("Votes for each cell").fill("1")
    page.get_by_text("Prompt, prices and other settings").click()
    inspect(page, "judge-new")
    page.get_by_role("button", name="Add and try").click()
    expect(page.get_by_role("status")).to_contain_text("no worker is running")

    provider.vote = lambda cell: "correct"
    judge_trials.run_waiting()
    switch_judge.make_official(benchmark, Judge.objects.get(kind="llm"), OPERATOR, approved=True)
    publishing.approve(factories.make_entry(benchmark), OPERATOR)
    provider.fail_next(None, "rate_limit", "wrong_points", "quota")
    factories.drain()
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("The trial succeeded.")
    expect(page.get_by_text("Judging is paused.")).to_be_visible()
    inspect(page, "judge")

    page.get_by_role("heading", level=1).get_by_role("link").click()
    expect(page.get_by_role("row", name="gpt-5.6").first).to_contain_text("Pottery")
    inspect(page, "judges")
