"""Joining documents as one book on the submit page, and reading the preview."""

from playwright.sync_api import expect

from tests.support.browsing import inspect, sign_in
from tests.support.documents import word_book
from tests.support.factories import book_stating, make_benchmark, make_user

TABLE = "<h1>Glazes</h1><img alt='A bowl'><table><tr><th>Glaze<th>Cone<tr><td>Celadon<td>10</table>"


def test_documents_are_joined_previewed_and_submitted(
    page, live_server, transactional_db, tmp_path
):
    make_benchmark(run_count=1)
    make_user("ada@example.org", team="Wagtail Labs")
    (tmp_path / "Kilns.docx").write_bytes(word_book(book_stating("K-1", "K-2")))
    (tmp_path / "Glazes.html").write_text(TABLE)
    sign_in(page, live_server.url, "ada@example.org")
    page.goto(f"{live_server.url}/b/pottery/submit/")
    page.set_input_files("#files", [tmp_path / "Kilns.docx", tmp_path / "Glazes.html"])
    expect(page.get_by_role("alert")).to_contain_text("press “Join them as pages”")
    inspect(page, "documents-question")

    page.get_by_role("button", name="Join them as pages").click()
    expect(page.locator("#warnings")).to_contain_text("1. Glazes.html, 2. Kilns.docx")
    expect(page.get_by_role("cell", name="Celadon")).to_be_visible()
    inspect(page, "documents-preview")
    page.get_by_label("System name").fill("Heron")
    page.get_by_label("A custom prompt").check()
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.get_by_role("link", name="Download the original")).to_be_visible()
    inspect(page, "documents-receipt")
