import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.urls import reverse

from judging import storage
from judging.core.digests import digest_bytes
from judging.models import Benchmark, Book, Job
from leaderboard import boards, entries
from leaderboard.access import OPERATOR
from leaderboard.models import Attachment
from leaderboard.scores.rescore import compute
from leaderboard.workflow import publish as publishing
from tests.support.crawling import crawl, leaks
from tests.support.factories import (
    book_stating,
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_user,
)
from tests.support.llm import make_llm_judge
from tests.support.provider_votes import reply_for
from tests.support.reviewing import cell_of, post_appeal, post_ruling

SECRET = "hunter2-tangerine"


def take_down(client, entry, file, reason="It holds a password."):
    data = {"file": f"{file._meta.model_name}-{file.pk}", "reason": reason}
    return client.post(reverse("review_take_down", args=[entry.pk]), data)


def tables_holding(text):
    return {
        model.__name__
        for model in apps.get_models()
        if text in str(list(model._default_manager.values()))
    }


def test_a_books_words_go_from_every_table_and_page_and_its_scores_stay(
    team, member, client, provider
):
    benchmark = make_benchmark(run_count=1, needs_approval=False)
    maintainer = client_for(make_user(role="maintainer"))
    line = f"Quillon signs in with {SECRET} to read the kiln."

    def quoting(cell):
        reply = reply_for(cell, "correct" if cell.code == "K-1" else "missing")
        reply["points"][0]["quotes"] = [line, f"{SECRET}, misquoted"]
        return reply | {"justification": f"It says {SECRET}."}

    provider.vote = quoting
    make_llm_judge(provider, official_for=benchmark, passes=3)
    text = f"{book_stating('K-1')}\n{line}\n"
    entry = make_published(benchmark, [text], team=team, system_name="Quillon")
    post_appeal(member, entry, cell := cell_of(entry, "K-2", judge="model"), line, SECRET)
    book, board = entry.books[0], boards.official_board(benchmark)
    figures = compute(entry, board)
    values = {"slug": [benchmark.slug], "*": [entry.pk, entry.slug, book.label, cell.pk]}
    assert tables_holding(SECRET) >= {"Book", "Vote", "Flag", "Appeal"}
    book_url = reverse("book", args=[benchmark.slug, book.label])
    assert SECRET in client.get(book_url).text

    assert take_down(maintainer, entry, book).status_code == 302

    assert tables_holding(SECRET) == set()
    assert not default_storage.exists(book.storage_name)
    assert compute(entry, board) == figures
    public = client.get(book_url).text
    assert digest_bytes(text.encode()) in public and "It holds a password." in public
    answers = crawl(maintainer, values, per_shape=1)
    assert leaks(answers, [SECRET]) == []
    assert [answer.url for answer in answers if answer.status == 500] == []
    assert take_down(maintainer, entry, book).status_code == 409


@pytest.mark.parametrize("kind", Attachment.Kind)
def test_a_prompt_or_trajectory_is_taken_down_with_a_reason(benchmark, entry, maintainer, kind):
    with storage.atomic_with_files():
        file = entries.add_attachment(entry, kind, "notes.md", SECRET.encode())
    publishing.publish(entry, OPERATOR)
    assert take_down(maintainer, entry, file, " ").status_code == 400
    assert default_storage.exists(file.storage_name)
    take_down(maintainer, entry, file)
    assert not default_storage.exists(file.storage_name)
    assert maintainer.get(reverse("review_file", args=[entry.pk, file.pk])).status_code == 404
    page = maintainer.get(reverse("review_submission", args=[entry.pk])).text
    assert digest_bytes(SECRET.encode()) in page and "It holds a password." in page


def test_a_canary_pasted_into_a_public_reason_is_refused(entry, maintainer):
    Benchmark.objects.update(canary=SECRET)
    ruled = post_ruling(maintainer, cell_of(entry, "K-1"), "missing", f"Copied, with {SECRET}.")
    taken = take_down(maintainer, entry, entry.books[0], f"It holds {SECRET}.")
    assert "Remove the canary from it" in ruled.text and "Remove the canary from it" in taken.text
    assert tables_holding(SECRET) == {"Benchmark"}


def test_another_submissions_file_cannot_be_named(benchmark, entry, maintainer):
    assert take_down(maintainer, entry, make_entry(benchmark).books[0]).status_code == 400
    assert not Book.objects.exclude(taken_down_at=None).exists()


def test_nothing_is_recorded_as_gone_while_the_store_keeps_it(entry, maintainer, monkeypatch):
    def refuse(name):
        raise OSError("read-only file system")

    monkeypatch.setattr(default_storage, "delete", refuse)
    assert take_down(maintainer, entry, entry.books[0]).status_code == 503
    assert entry.books[0].is_servable and entry.books[0].text


def test_a_taken_down_book_is_not_judged_and_holds_up_no_new_judge(
    benchmark, entry, maintainer, provider
):
    publishing.publish(entry, OPERATOR)
    judge = make_llm_judge(provider, official_for=benchmark)
    assert boards.official_board(benchmark) is None
    take_down(maintainer, entry, entry.books[0])
    drain()
    assert Job.objects.get(judge=judge).state == "cancelled"
    assert provider.requests == []
    assert boards.official_board(benchmark).judge == judge
