import pytest
from playwright.sync_api import expect

from judging.models.calibration import Label
from leaderboard.importing import import_benchmark, ratings
from tests.support.browsing import inspect, sign_in
from tests.support.factories import make_user


@pytest.mark.django_db(transaction=True)
def test_a_maintainer_imports_labels_labels_a_sample_and_the_public_sees_kappa(
    page, live_server, novamart, monkeypatch
):
    monkeypatch.setattr(ratings, "PATHS", ())  # so that the import leaves them to the page
    benchmark = import_benchmark(novamart, "novamart").benchmark
    sign_in(page, live_server.url, make_user(role="maintainer", benchmark=benchmark).email)
    page.goto(f"{live_server.url}/b/novamart/labelling/")
    page.get_by_label("CSV file").set_input_files(
        novamart / "scoring/judges/validation/labels/labels.csv"
    )
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("status")).to_contain_text("260 new")

    page.get_by_role("link", name="See how the judges agree").click()
    expect(page.get_by_role("row", name="haiku-5-5-v5h6")).to_contain_text("0.625")
    inspect(page, "judges")

    page.goto(f"{live_server.url}/b/novamart/labelling/")
    page.get_by_label("Cells").fill("4")
    page.get_by_role("button", name="Draw the sample").click()
    inspect(page, "labelling")
    page.get_by_role("link", name="Start rating").click()
    for position, key in enumerate("1311", 1):
        expect(page.get_by_role("heading", name=f"Cell {position} of 4")).to_be_visible()
        expect(page.locator("#book")).to_be_focused()
        if position == 4:
            inspect(page, "label")
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("You have rated all")
    made = Label.objects.exclude(user=None).order_by("pk")
    assert [label.value for label in made] == ["correct", "missing", "correct", "correct"]

    page.context.clear_cookies()
    page.goto(f"{live_server.url}/b/novamart/judges/gemini-3-flash-preview/")
    expect(page.get_by_text("2 raters")).to_be_visible()
    inspect(page, "judge")
