"""From an empty data folder to a verified export, on the real `serve`, through the pages' forms."""

import hashlib
import zipfile
from html.parser import HTMLParser

import httpx
import pytest

from leaderboard.core.uploads.metadata import FROZEN_BRIEF
from portal.ops import demo
from tests.support.factories import PASSWORD
from tests.support.servers import wait_until

SAMPLE = {path.name: path.read_bytes() for path in sorted((demo.FOLDER / "sample").iterdir())}
BOOKS = [SAMPLE[f"book_r{run}.md"] for run in (1, 2, 3)]


class Page(HTMLParser):
    """A page's links, and the values that its inputs would send if left as they are."""

    def __init__(self, response):
        super().__init__()
        assert response.status_code == 200, response.text
        self.url, self.text, self.links, self.fields = response.url, response.text, [], {}
        self.feed(self.text)

    def handle_starttag(self, tag, attrs):
        found = dict(attrs)
        if tag == "a":
            self.links.append(found.get("href", ""))
        is_off = found.get("type") in ("checkbox", "radio") and "checked" not in found
        if tag == "input" and {"name", "value"} <= set(found) and not is_off:
            self.fields[found["name"]] = found["value"]

    def link(self, part):
        return next((link for link in self.links if part in link), None)


@pytest.fixture
def site(new_site):
    return new_site


@pytest.fixture
def visitor(site):
    assert not site.data_dir.exists()
    options = {"follow_redirects": True, "trust_env": False, "timeout": 60}
    with httpx.Client(base_url=site.serve().url, **options) as client:
        yield client


def test_the_sample_books_go_from_upload_to_the_board_and_a_verified_export(site, visitor):
    def get(url):
        return Page(visitor.get(url))

    def post(page, files=None, **typed):
        return Page(visitor.post(page.url, data=page.fields | typed, files=files))

    upload = post(get(site.setup_link), email="ada@example.org", password=PASSWORD, team="Wagtail")
    assert upload.url.path == "/b/demo/submit/"
    checked = post(upload, [("files", file) for file in SAMPLE.items()], action="check")
    assert checked.fields["system_name"] == "Sample Surveyor"
    receipt = post(checked, action="submit", track=FROZEN_BRIEF)
    assert receipt.url.path.startswith("/submissions/")
    for book in BOOKS:
        assert hashlib.sha256(book).hexdigest() in receipt.text

    to_the_board = wait_until(
        lambda: get(receipt.url).link("#entry-"), "the worker to judge it", seconds=120, every=0.5
    )
    board, slug = get(to_the_board), to_the_board.partition("#entry-")[2]
    row_on_page = board.text.partition(f'id="entry-{slug}"')[2].partition("</tr>")[0]
    rows = visitor.get("/api/v1/benchmarks/demo/leaderboard/").json()["results"]
    [row] = [row for row in rows if row["slug"] == slug]
    # The books were written to state 7, 8 and 6 of the 12 claims.
    assert (len(rows), row["mean_recall"], sorted(row["runs_sorted"])) == (
        5,
        58.3,
        [50, 58.3, 66.7],
    )
    assert "Sample Surveyor" in row_on_page and "58.3" in row_on_page

    export = site.folder / "export.zip"
    export.write_bytes(visitor.get(board.link("export.zip")).raise_for_status().content)
    with zipfile.ZipFile(export) as archive:
        of_the_entry = {archive.read(name) for name in archive.namelist() if slug in name}
    assert set(BOOKS) <= of_the_entry
    verified = site.run("verify", export).stdout
    assert "5 entries" in verified and verified.splitlines()[-1].startswith("OK")
    assert "Traceback" not in site.log.read_text()
