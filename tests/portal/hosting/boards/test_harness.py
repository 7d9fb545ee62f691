import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from judging.core.digests import digest_bytes
from judging.models import Book, Judge
from leaderboard import boards
from leaderboard.access import OPERATOR
from leaderboard.workflow import publish as publishing
from tests.support.factories import (
    FACTS,
    book_stating,
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_recorded,
    make_team,
    make_user,
)


@pytest.fixture
def maintainer(benchmark):
    return client_for(make_user(role="maintainer", benchmark=benchmark))


def download(client, entry):
    response = client.get(reverse("download_books", args=["pottery", entry.pk]))
    assert "no-store" in response["Cache-Control"]
    archive = zipfile.ZipFile(io.BytesIO(response.content))
    return {name: archive.read(name) for name in archive.namelist()}


def attach(client, entry, labels):
    verdicts = {code: "correct" if code < "K-3" else "missing" for code in FACTS}
    books = {label: {"1": {"verdicts": verdicts}} for label in labels}
    record = json.dumps({"judge_model": "recorded", "books": books}).encode()
    path = reverse("own_harness", args=["pottery", entry.pk])
    return client.post(path, {"record": SimpleUploadedFile("judge_record.json", record)})


def test_books_come_under_their_labels_as_uploaded(benchmark, maintainer):
    entry = make_entry(benchmark)
    hashes = {name: digest_bytes(data) for name, data in download(maintainer, entry).items()}
    assert hashes == {f"{book.label}.md": book.sha256 for book in entry.books}


def test_a_book_that_names_its_model_is_masked_until_unsealing(benchmark, maintainer):
    texts = [book_stating("K-1") + "See /runs/zephyr-nine/notes." for _ in range(3)]
    entry = make_entry(benchmark, texts, model="Zephyr Nine")
    assert not any(b"zephyr" in data for data in download(maintainer, entry).values())
    publishing.unseal(entry, OPERATOR, "for our harness")
    assert list(download(maintainer, entry).values()) == [text.encode() for text in texts]


def test_a_book_with_the_canary_is_not_handed_out(benchmark, maintainer):
    entry = make_entry(benchmark)
    Book.objects.filter(pk=entry.books[1].pk).update(holds_canary=True)
    assert maintainer.get(reverse("download_books", args=["pottery", entry.pk])).status_code == 409


def test_an_attached_record_puts_the_entry_on_that_judges_board(benchmark, maintainer):
    make_recorded(benchmark, ["cccmmm"] * 3)
    entry = make_published(benchmark)
    attach(maintainer, entry, download(maintainer, entry))
    board = boards.first_board(benchmark)
    assert (board.judge.name, board.entry_count) == ("recorded", 2)
    assert boards.score_of(entry, board).mean_recall == 2 / 6
    assert "judged elsewhere" in maintainer.get(reverse("board", args=["pottery"])).text


def test_a_record_of_another_submissions_books_is_refused(benchmark, maintainer):
    entry, other = make_entry(benchmark), make_entry(benchmark)
    refused = attach(maintainer, entry, [book.label for book in other.books])
    assert "Name each book in the record by its label" in refused.text
    assert not Judge.objects.filter(name="recorded").exists()


@pytest.mark.parametrize("auto_publish", [False, True])
def test_a_record_on_a_sealed_benchmark_is_announced_like_any_judging(db, auto_publish):
    benchmark = make_benchmark(visibility="sealed", auto_publish=auto_publish)
    keeper = make_user(role="maintainer", benchmark=benchmark)
    team, owner = make_team()
    entry = make_entry(benchmark, team=team)
    drain()
    for _ in range(2):
        attach(client_for(keeper), entry, [book.label for book in entry.books])

    assert benchmark.events.filter(action="entry.judged").get().detail == {"judge": "recorded"}
    news = [notice.title.rpartition(" ")[2] for notice in owner.notices.order_by("pk")]
    assert news == ["judged", "published"][: 1 + auto_publish]
    assert keeper.notices.filter(title__contains=entry.reference).count() == (not auto_publish)
