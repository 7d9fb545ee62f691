import re
from html import unescape

import pytest

from judging import benchmarks, storage
from judging.core.digests import digest_bytes
from judging.core.verdicts import Outcome
from judging.models import Book, Verdict
from judging.rulings import append_ruling
from leaderboard import entries
from leaderboard.access import OPERATOR
from leaderboard.workflow import publish as publishing
from portal.review.takedown import take_down
from tests.support.factories import (
    client_for,
    drain,
    make_entry,
    make_published,
    make_team,
    make_user,
)
from tests.support.llm import make_llm_judge
from tests.support.reading import read


@pytest.fixture
def entry(benchmark):
    return make_published(
        benchmark,
        system_name="Maple",
        notes="Fired twice.",
        contact="maple@example.org",
        tokens=(1200, None, 900),
    )


def url_of(entry):
    return f"/b/pottery/entries/{entry.slug}/"


def add_prompt(entry, kind, data):
    with storage.atomic_with_files():
        return entries.add_attachment(entry, kind, f"{kind}.md", data)


def test_an_entry_shows_its_figures_but_not_its_contact(client, entry):
    page = read(client, url_of(entry))
    for shown in (
        "Mean recall 50.0",
        "pass³ 33.3",
        "Any-run 66.7",
        "Fired twice.",
        "studio † 2 100.0",
        "1,200",
    ):
        assert shown in page
    assert "Contradictions — not judged" in page
    assert "maple@example.org" not in page


def test_the_printed_recipe_gives_the_label(client, entry):
    recipe = re.search(r"printf %s (\S+)", read(client, url_of(entry)))[1]
    assert digest_bytes(recipe.encode())[:12] == entry.books[0].label


def test_a_record_without_quotes_or_books_says_so(client, trio):
    page = read(client, "/b/pottery/entries/birch/")
    assert "Evidence coverage — not in the record" in page and "not stored on this site" in page
    assert "Contradicted: K-6" in page
    assert "0 clearly better, 2 not clearly different, 0 clearly worse" in page
    assert "votes only" in read(client, "/b/pottery/entries/birch/claims/K-6/")


def test_an_entry_off_the_first_board_opens_on_its_own(client, trio, entry):
    assert "This is a preview" in read(client, url_of(entry))
    response = client.get(url_of(entry), {"judge": "recorded"})
    assert response.status_code == 404 and "It is on: offline (version 1)" in response.text


def test_a_team_s_judged_submissions_are_counted_at_publication(client, entry, benchmark):
    assert "had made 1 judged submission to" in read(client, url_of(entry))
    make_entry(benchmark, team=entry.team, keep_private=True)
    make_entry(benchmark)
    drain()
    assert "had made 1 judged submission to" in read(client, url_of(entry))
    later = make_published(benchmark, team=entry.team)
    assert "had made 3 judged submissions" in read(client, url_of(later))


def test_a_later_preview_does_not_change_the_count(client, entry, provider):
    make_llm_judge(provider, official_for=entry.benchmark, passes=1)
    drain()
    make_entry(entry.benchmark, team=entry.team)
    assert "had made 1 judged submission to" in read(client, url_of(entry))
    drain()
    assert "had made 1 judged submission to" in read(client, url_of(entry))


def test_a_quote_leads_to_its_passage_in_the_book(client, entry):
    cells = client.get(f"{url_of(entry)}claims/K-2/").text
    path, anchor = re.search(r'href="(/b/pottery/books/[^"#]*)#([^"]*)"', cells).groups()
    book = client.get(unescape(path)).text
    assert re.search(rf'id="{anchor}"></span><mark>[^<]*Glaze batches', book)
    assert "<mark>" not in client.get(path.split("?")[0]).text
    assert '<pre class="source">' in client.get(f"{path}&view=source").text


def test_a_cell_of_another_book_is_not_found(client, entry):
    first, second, _ = entry.books
    for cell in (second.verdicts.first().pk, "x", "²", "9" * 30):
        assert client.get(f"/b/pottery/books/{first.label}/", {"cell": cell}).status_code == 404


def test_rulings_are_public_with_their_marks_and_without_the_reviewer(client, entry):
    cell = Verdict.objects.get(book=entry.books[0], claim__code="K-1")
    reviewer = make_user("umpire@example.org")
    append_ruling(
        cell,
        Outcome.MISSING,
        "A guess.",
        reviewer=reviewer,
        rulings_seen=0,
        after_unsealing=True,
        on_own_books=True,
    )
    marks = "1 after the submitter was revealed 1 on the reviewer’s own books"
    assert marks in read(client, url_of(entry))
    page = read(client, f"{url_of(entry)}claims/K-1/")
    marks = "after the submitter was revealed on the reviewer’s own books"
    assert f"the judge said correct {marks} A guess." in page
    assert "umpire" not in page


def test_prompts_are_shown_and_trajectories_are_not(client, entry):
    add_prompt(entry, "trajectory", b"step one")
    add_prompt(entry, "prompt", "<b>Be thorough</b>".encode("utf-16"))
    add_prompt(entry, "prompt", b"%PDF-1.7")
    assert "trajectory.md" not in read(client, url_of(entry))
    assert "&lt;b&gt;Be thorough" in client.get(f"{url_of(entry)}prompts/1/").text
    assert "cannot be shown as text" in read(client, f"{url_of(entry)}prompts/2/")
    assert {client.get(f"{url_of(entry)}prompts/{n}/").status_code for n in (0, 3)} == {404}


def test_a_takedown_leaves_the_hash_and_the_reason(client, entry):
    book, prompt = entry.books[0], add_prompt(entry, "prompt", b"A password.")
    pages = {book: f"/b/pottery/books/{book.label}/", prompt: f"{url_of(entry)}prompts/1/"}
    for file, url in pages.items():
        before = read(client, url)
        take_down(entry, file, OPERATOR, "It held a secret.")
        after = read(client, url)
        assert file.sha256 in after and "It held a secret." in after
        assert re.search("kiln|A password", before) and not re.search("kiln|A password", after)


def test_the_canary_is_served_in_no_book_note_or_ruling(client, entry, benchmark):
    entry.notes = "Saw gannet-7731-quartz somewhere."
    cell = entry.books[0].verdicts.get(claim__code="K-1")
    append_ruling(cell, Outcome.MISSING, entry.notes, reviewer=None, rulings_seen=0)
    benchmark.canary = "gannet-7731-quartz"
    benchmark.save()
    entry.save()
    Book.objects.update(holds_canary=True)
    benchmarks.touch(benchmark)
    page = read(client, f"/b/pottery/books/{entry.books[0].label}/")
    assert "withheld" in page and "kiln" not in page
    for url in (url_of(entry), f"{url_of(entry)}claims/K-1/"):
        assert "Saw [canary] somewhere." in read(client, url)


def test_unpublished_work_is_for_its_team_and_masked_for_staff(benchmark):
    team, owner = make_team()
    texts = [f"# Quillfeather {run}" for run in range(3)]
    entry = make_entry(benchmark, texts, team=team, system_name="Quillfeather")
    drain()
    book = f"/b/pottery/books/{entry.books[0].label}/"
    for user in (owner, make_user(team=team)):
        assert "Quillfeather 0" in read(client_for(user), book)
    staff = client_for(make_user(role="maintainer"))
    assert "[masked]" in staff.get(book).text and "quillfeather" not in staff.get(book).text.lower()
    for user in (None, make_team()[1]):
        assert client_for(user).get(book).status_code == 404
    for path in ("", "badge.svg", "claims/K-1/", "prompts/1/"):
        assert staff.get(url_of(entry) + path).status_code == 404


def test_a_withdrawn_entry_is_gone(client, entry):
    urls = [url_of(entry), f"/b/pottery/books/{entry.books[0].label}/"]
    assert [client.get(url).status_code for url in urls] == [200, 200]
    publishing.reject(entry, OPERATOR)
    assert [client.get(url).status_code for url in urls] == [404, 404]
