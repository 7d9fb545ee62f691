"""Search, concurrent rulings and takedown, on PostgreSQL and an S3 server."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection
from django.urls import reverse

from judging import storage
from judging.models import AuditEvent, Benchmark, Ruling
from leaderboard.access import OPERATOR
from leaderboard.entries import add_attachment
from leaderboard.models import Attachment, Entry
from leaderboard.scores.rescore import compute
from leaderboard.workflow import publish as publishing
from tests.leaderboard.exporting.test_export import rule
from tests.support.factories import (
    client_for,
    drain,
    make_entry,
    make_published,
    make_recorded,
    make_team,
    make_user,
)
from tests.support.registering import make_registration
from tests.support.reviewing import cell_of, cell_url
from tests.support.servers import any_s3
from tests.support.takeovers import drift

pytestmark = pytest.mark.postgresql

NAMES = ["Équipe Müller", "100% Kiln", "snake_case", "snakeXcase", "O'Neil \\ Co", "窯😀", "Ёж"]
FOUND = {
    "KILN": ["100% Kiln"],
    "Müller": ["Équipe Müller"],
    "%": ["100% Kiln"],
    "e_c": ["snake_case"],
    "\\": ["O'Neil \\ Co"],
    "o'neil": ["O'Neil \\ Co"],
    "😀": ["窯😀"],
    "ü.*(": [],
    ".*": [],
    "(": [],
    "'; DROP TABLE leaderboard_entry; --": [],
}
TYPED_ANOTHER_WAY = {
    "MÜLLER": ["Équipe Müller"],
    "équipe": ["Équipe Müller"],
    "Mu\u0308ller": ["Équipe Müller"],
    "ёЖ": ["Ёж"],
}


def test_search_ignores_case_and_takes_every_character_literally(benchmark, client, reviewer):
    for name in NAMES:
        make_recorded(benchmark, ["ccmmmm"] * 3, system_name=name)

    def on_the_board(words):
        page = client.get(reverse("board", args=[benchmark.slug]), {"q": words}).context["page"]
        return [score.entry.system_name for score in page]

    def for_staff(words):
        url = reverse("review_submissions", args=[benchmark.slug])
        return [entry.system_name for entry in reviewer.get(url, {"q": words}).context["page"]]

    assert {words: for_staff(words) for words in FOUND} == FOUND
    assert {words: for_staff(words) for words in TYPED_ANOTHER_WAY} == TYPED_ANOTHER_WAY
    assert {words: on_the_board(words) for words in FOUND} == FOUND
    assert {words: on_the_board(words) for words in TYPED_ANOTHER_WAY} == TYPED_ANOTHER_WAY
    for route in ("board", "review_submissions"):
        assert reviewer.get(reverse(route, args=[benchmark.slug]), {"q": "a\0"}).status_code == 400


def test_staff_find_a_blind_submission_by_reference_or_label_but_not_by_name(entry, reviewer):
    def found(words):
        url = reverse("review_submissions", args=[entry.benchmark.slug])
        return list(reviewer.get(url, {"q": words}).context["page"])

    assert found(entry.reference.upper()) == found(entry.books[1].label) == [entry]
    assert found("Quillon") == found("%") == found("_") == []


def at_once(benchmark, rulings):
    """Each (cell, value) is sent by a reviewer of its own. Returns the statuses."""
    clients = [client_for(make_user(role="reviewer", benchmark=benchmark)) for _ in rulings]
    start = threading.Barrier(len(rulings))

    def send(client, ruling):
        cell, value = ruling
        start.wait()
        try:
            return client.post(cell_url(cell), {"value": value, "rulings_seen": 0}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(rulings)) as threads:
        return list(threads.map(send, clients, rulings))


@pytest.mark.django_db(transaction=True)
def test_of_two_reviewers_on_one_cell_one_is_told_to_read_the_other(benchmark, entry):
    cell, values = cell_of(entry, "K-6"), ["correct", "partial"]
    statuses = at_once(benchmark, [(cell, value) for value in values])
    assert sorted(statuses) == [302, 409]
    winner = values[statuses.index(302)]
    assert Ruling.objects.get().value == cell_of(entry, "K-6").ruled_value == winner
    assert entry.scores.get(basis="reviewed").raised == (winner == "correct")


@pytest.mark.django_db(transaction=True)
def test_rulings_on_different_cells_all_reach_the_score_and_the_ranks(benchmark, entry):
    publishing.publish(entry, OPERATOR)
    rival = make_published(benchmark)
    cells = [cell_of(entry, code, run) for code in ("K-1", "K-2") for run in (1, 2, 3)]
    assert at_once(benchmark, [(cell, "missing") for cell in cells]) == [302] * 6
    score = entry.scores.get(basis="reviewed")
    assert (score.run_recalls, score.lowered) == ([2 / 6] * 3, 6)
    assert score.letters == compute(entry, score.board)["reviewed"]["letters"]
    assert (score.ahead, rival.scores.get(basis="reviewed").ahead) == (1, 0)
    assert benchmark.ledger_lines.filter(kind="ruled").count() == 6 and drift() == []


@pytest.mark.django_db(transaction=True)
def test_parallel_writes_of_every_sort_leave_one_valid_chain(benchmark):
    ruled, rejected = make_published(benchmark), make_published(benchmark)
    waiting, owner = make_entry(benchmark), make_team()[1]
    drain()
    fresh = partial(Entry.objects.get, benchmark=benchmark)
    make_registration(benchmark, owner)
    actions = [
        *(lambda: make_entry(Benchmark.objects.get()) for _ in range(3)),
        lambda: make_registration(Benchmark.objects.get(), owner, system_name="Another"),
        lambda: publishing.publish(fresh(pk=waiting.pk), OPERATOR),
        lambda: publishing.reject(fresh(pk=rejected.pk), OPERATOR),
        *(partial(rule, ruled, code, "partial") for code in ("K-1", "K-2")),
    ]
    before, start = benchmark.ledger_lines.count(), threading.Barrier(len(actions))

    def act(action):
        start.wait()
        try:
            action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as threads:
        list(threads.map(act, actions))
    assert benchmark.ledger_lines.count() == before + len(actions) and drift() == []


@pytest.fixture
def s3():
    with any_s3() as server:
        yield server


@pytest.fixture
def bucket(s3, settings):
    """Puts the site's files in a new bucket. Returns a function that lists their contents."""
    name = s3.new_bucket()["CLAIMBOARD_S3_BUCKET"]
    options = {"bucket_name": name, "endpoint_url": s3.url, "region_name": "us-east-1"}
    options |= {"access_key": s3.access_key, "secret_key": s3.secret_key}
    in_bucket = {"BACKEND": "portal.ops.bucket.Bucket", "OPTIONS": options}
    settings.STORAGES = settings.STORAGES | {"default": in_bucket}

    def contents():
        keys = [each["Key"] for each in s3.client.list_objects_v2(Bucket=name)["Contents"]]
        return {s3.client.get_object(Bucket=name, Key=key)["Body"].read() for key in keys}

    return contents


def take_down(client, entry, file):
    data = {"file": f"{file._meta.model_name}-{file.pk}", "reason": "It holds a password."}
    return client.post(reverse("review_take_down", args=[entry.pk]), data)


def test_a_takedown_removes_the_bytes_from_the_bucket(bucket, benchmark, maintainer, client):
    entry, long = make_published(benchmark), b"Explore the kilns.\n" * 100_000
    with storage.atomic_with_files():
        prompt = add_attachment(entry, Attachment.Kind.PROMPT, "prompt.md", long)
    place = [benchmark.slug, entry.slug, 1]
    page, file = reverse("prompt", args=place), reverse("prompt_file", args=place)
    assert client.get(page).text.count("Explore the kilns.\n") == 200 * 1024 // 19
    assert b"".join(client.get(file).streaming_content) == long
    first, *others = (book.text.encode() for book in entry.books)
    assert bucket() == {first, *others, long}

    for each in (entry.books[0], prompt):
        assert take_down(maintainer, entry, each).status_code == 302
    assert bucket() == set(others)
    assert entry.books[0].text == ""
    assert "Explore" not in client.get(page).text
    assert client.get(file).status_code == 404


def test_a_takedown_changes_nothing_while_the_bucket_is_down(bucket, entry, maintainer, s3):
    def state():
        book = entry.books[0]
        votes = list(book.verdicts.order_by("pk").values_list("votes__reply", "votes__passages"))
        kept = (book.text, book.is_stored, book.fingerprints.count(), votes)
        return kept, AuditEvent.objects.count()

    before = state()
    s3.stop()
    response = take_down(maintainer, entry, entry.books[0])
    assert response.status_code == 503
    assert "nothing was removed" in response.text
    assert state() == before
