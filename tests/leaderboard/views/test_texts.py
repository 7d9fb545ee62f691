import html
import re

import pytest
from django.urls import reverse

from judging import storage
from judging.models import Benchmark, Book, Vote
from leaderboard.access import OPERATOR
from leaderboard.display import stored_layouts
from leaderboard.entries import add_attachment
from leaderboard.models import Attachment
from portal.review.takedown import take_down
from tests.support.factories import (
    book_stating,
    client_for,
    drain,
    make_entry,
    make_published,
    make_user,
)
from tests.support.reviewing import cell_of


def book_url(entry):
    return reverse("book", args=[entry.benchmark.slug, entry.books[0].label])


def with_prompt(entry, data):
    with storage.atomic_with_files():
        file = add_attachment(entry, Attachment.Kind.PROMPT, "in/prompt.html", data)
    place = [entry.benchmark.slug, entry.slug, 1]
    return file, reverse("prompt", args=place), reverse("prompt_file", args=place)


def test_a_book_is_parsed_once_whatever_is_highlighted(benchmark, client, monkeypatch):
    entry = make_published(benchmark)
    parsed, lay_out = [], stored_layouts.lay_out
    monkeypatch.setattr(stored_layouts, "lay_out", lambda *a: parsed.append(a) or lay_out(*a))
    pages = [client.get(book_url(entry), {"cell": cell_of(entry, c).pk}) for c in ("K-1", "K-2")]
    first, second = (" ".join(re.findall("<mark>(.*?)</mark>", page.text)) for page in pages)
    assert "thermostat" in first
    assert "thermostat" not in second
    assert "Glaze" in second
    assert len(parsed) == 1


def test_a_stored_render_bypasses_no_mask_canary_or_takedown(benchmark):
    texts = [f"{book_stating('K-1')}\nBy **Quillon**.\n" for _ in range(3)]
    entry = make_entry(benchmark, texts, system_name="Quillon")
    drain()
    owner = client_for(make_user(team=entry.team))
    reviewer = client_for(make_user(role="reviewer", benchmark=benchmark))
    url, book = book_url(entry), entry.books[0]
    assert "<strong>Quillon" in owner.get(url).text
    assert "<strong>[masked]" in reviewer.get(url).text
    Book.objects.update(holds_canary=True)
    assert "thermostat" not in owner.get(url).text
    Book.objects.update(holds_canary=False)
    assert "thermostat" in owner.get(url).text
    take_down(entry, book, OPERATOR, "Asked for.")
    assert "thermostat" not in owner.get(url).text + reviewer.get(url).text


def test_a_book_over_the_budget_is_shown_as_typed_with_a_note(benchmark, settings):
    entry = make_published(benchmark)
    Book.objects.update(text="*a* b\n\n" * 2000)
    client = client_for(make_user())
    page = client.get(book_url(entry)).text
    assert "shown as it was typed" in page
    assert page.count("*a* b") == 2000
    settings.CLAIMBOARD_RENDER_STEPS_PER_KB = 100_000
    assert client.get(book_url(entry)).text.count("<em>a</em>") == 2000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("start", ["", "a", "ab"])
def test_a_long_prompt_is_cut_and_can_be_downloaded(benchmark, client, settings, encoding, start):
    settings.CLAIMBOARD_SHOWN_KB = 1
    text = start + "窯の温度😀を調べる" * 500
    _, page_url, file_url = with_prompt(make_published(benchmark), text.encode(encoding))
    page = client.get(page_url).text
    shown = html.unescape(re.search(r'<pre class="prose">(.*?)</pre>', page)[1])
    assert text.startswith(shown)
    assert 1020 <= len(shown.encode(encoding)) <= 1024
    assert "only the first 1.0\xa0KB" in page
    assert file_url in page
    download = client.get(file_url)
    assert b"".join(download.streaming_content) == text.encode(encoding)
    assert download["Content-Type"] == "application/octet-stream"
    assert download["Content-Disposition"] == 'attachment; filename="prompt.html"'


def test_a_prompt_is_downloaded_only_by_those_who_may_read_it(benchmark, client):
    assert client.get(with_prompt(make_entry(benchmark), b"Explore.")[2]).status_code == 404
    entry = make_published(benchmark)
    file, page_url, url = with_prompt(entry, b"Explore.")
    assert "only the first" not in client.get(page_url).text
    for visibility, status in (("sealed", 404), ("private", 404), ("public", 200)):
        Benchmark.objects.update(visibility=visibility)
        assert client.get(url).status_code == status
    Attachment.objects.update(holds_canary=True)
    assert client.get(url).status_code == 404
    Attachment.objects.update(holds_canary=False)
    take_down(entry, file, OPERATOR, "Asked for.")
    assert client.get(url).status_code == 404


def test_a_long_reply_of_a_judge_is_cut(benchmark, client):
    entry = make_published(benchmark)
    votes = Vote.objects.filter(verdict=cell_of(entry, "K-1"))
    unfound = {"part": "points", "index": 0, "start": None, "end": None}
    votes.update(
        reply=votes[0].reply | {"justification": "x" * 1_005_000},
        passages=[unfound | {"quote": f"Quote {n}"} for n in range(3000)],
    )
    page = client.get(reverse("cells", args=[benchmark.slug, entry.slug, "K-1"])).text
    assert "1,000,000 more characters" in page
    assert "first 25 of 3000 quotes" in page
    assert len(page) < 50_000
