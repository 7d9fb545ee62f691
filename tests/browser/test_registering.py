"""Register, upload, publish, and see what was registered."""

from playwright.sync_api import expect

from leaderboard.access import OPERATOR
from leaderboard.models import Entry
from leaderboard.workflow.publish import publish
from tests.support.browsing import inspect, sign_in
from tests.support.factories import drain, make_benchmark, make_published, make_user
from tests.support.registering import SAID, make_registration
from tests.support.uploading import three_books


def test_a_registration_is_filled_and_shown_on_the_entry(page, live_server, transactional_db):
    benchmark = make_benchmark(registration="required")
    make_published(benchmark, system_name="Bittern")
    ada = make_user("ada@example.org", team="Wagtail Labs")
    make_registration(benchmark, ada, system_name="W" * 200)
    sign_in(page, live_server.url, "ada@example.org")
    page.goto(f"{live_server.url}/b/pottery/submit/")
    page.get_by_role("link", name="open registration").click()
    page.get_by_label("System name").fill("Heron")
    page.get_by_label("What do you expect?").fill(f"{SAID['expectation']}\n<b>{'x' * 400}")
    page.get_by_label("What would prove you wrong?").fill(SAID["falsifier"])
    page.get_by_label("Mean recall above").fill("5%")
    page.get_by_label("Better than").select_option(label="Bittern")
    inspect(page, "register")
    page.get_by_role("button", name="Register").click()
    expect(page.locator("h1 .tag")).to_have_text("open")
    labels = page.locator("dd code.nowrap").all_inner_texts()
    inspect(page, "registration")

    page.get_by_role("link", name="Upload the books").click()
    page.locator(".drop input[type=file]").first.set_input_files(
        [{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in three_books().items()]
    )
    expect(page.get_by_label("System name")).to_have_value("Heron")
    page.get_by_label("A custom prompt").check()
    inspect(page, "registered-upload")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.locator(".receipt code.nowrap")).to_have_text(labels)

    page.goto("about:blank")  # the submission's page would reload once it is judged
    drain()
    publish(entry := Entry.objects.get(system_name="Heron"), OPERATOR)
    page.goto(f"{live_server.url}/b/pottery/entries/{entry.slug}/")
    section = page.get_by_role("region", name="Registration")
    expect(section.locator(".tag")).to_have_text(["held", "did not hold, within the noise"])
    expect(section).to_contain_text("1 other registration here with no published entry")
    inspect(page, "registered-entry")
