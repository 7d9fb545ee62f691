import pytest
from playwright.sync_api import expect

from tests.support import factories
from tests.support.browsing import inspect, sign_in
from tests.support.llm import make_llm_judge

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_maintainer_accepts_a_new_model(page, live_server, benchmark, provider):
    benchmark.needs_approval, benchmark.run_count = False, 1
    benchmark.save()
    make_llm_judge(provider, official_for=benchmark, passes=1)
    factories.make_published(benchmark)
    provider.answering_model = "loopback-2027-01-15"
    factories.make_entry(benchmark)
    factories.drain()

    sign_in(page, live_server.url, factories.make_user(role="maintainer").email)
    page.goto(f"{live_server.url}/b/pottery/review/")
    inspect(page, "new-model-dashboard")
    page.get_by_role("link", name="Accept the model or change the judge").click()
    page.get_by_label("Public note").fill("Both agree on the rated cells.")
    inspect(page, "new-model")
    page.get_by_role("button", name="Accept and resume judging").click()
    page.goto(f"{live_server.url}/b/pottery/judges/model/")
    expect(page.get_by_text("Both agree on the rated cells.")).to_be_visible()
    inspect(page, "new-model-judge")
