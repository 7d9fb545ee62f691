import pytest
from playwright.sync_api import expect

from tests.support.browsing import inspect, sign_in
from tests.support.factories import drain, make_user
from tests.support.takeovers import add_runner, import_kilns

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_maintainer_continues_an_imported_board(page, live_server, provider, tmp_path):
    import_kilns(tmp_path, passes=2)
    add_runner(provider, tmp_path)
    sign_in(page, live_server.url, make_user(role="maintainer").email)
    page.goto(f"{live_server.url}/b/kilns/manage/boards/")
    page.get_by_role("link", name="Choose the judge").click()
    page.get_by_label("Cells in the sample").fill("4")
    page.get_by_role("button", name="Check and estimate").click()
    page.get_by_label("Reason for going on").fill("One pass is enough here.")
    inspect(page, "takeover-estimate")
    page.get_by_role("button", name="Approve and judge the sample").click()
    expect(page.get_by_text("0 of 4 cells are judged")).to_be_visible()
    drain()
    expect(page.get_by_text("The recorded passes with each other")).to_be_visible()
    inspect(page, "takeover-sample")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("runner now continues the board of grader")).to_be_visible()
