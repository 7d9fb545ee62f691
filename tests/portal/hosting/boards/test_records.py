"""A harness that uses only the API, and putting its mistakes right."""

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from judging.core.verdicts import Outcome
from judging.models import Judge, Verdict
from judging.rulings import append_ruling
from leaderboard import boards
from leaderboard.access import OPERATOR
from leaderboard.models import Entry
from leaderboard.workflow import publish
from leaderboard.workflow.status import status_of
from tests.support.checkouts import record
from tests.support.factories import (
    FACTS,
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_recorded,
    make_team,
)
from tests.support.hosting import Desk, words_of
from tests.support.takeovers import command, drift
from tests.support.uploading import upload

LIST = reverse("api_submissions", args=["pottery"])


def record_for(labels, letters, judge="recorded"):
    document = record([letters] * 3, judge=judge, passes=1, codes=list(FACTS))
    return document | {"books": dict(zip(labels, document["books"].values(), strict=True))}


def send(desk, entry, letters, query="", **judge):
    document = record_for([book.label for book in entry.books], letters, **judge)
    path = reverse("api_records", args=[entry.pk]) + query
    return desk.client.post(path, document, "application/json")


def test_a_script_lists_what_waits_fetches_the_books_and_attaches_a_record(benchmark):
    make_recorded(benchmark, ["cccmmm"] * 3)
    desk, team = Desk(benchmark), client_for(make_team("Quillon")[1])
    entry = Entry.objects.get(pk=upload(team, system_name="Zephyr").json()["id"])
    assert desk.user.notices.get().title.endswith(f"{entry.reference} waits for a record")
    assert "Awaiting a record" in desk.get("dashboard").text
    assert "awaiting_record" not in team.get(LIST).json()
    drain()

    listed = desk.client.get(LIST)
    [waiting] = listed.json()["awaiting_record"]
    assert (waiting["id"], waiting["judge"]) == (str(entry.pk), "recorded")
    path = f"/api/v1/submissions/{waiting['id']}/"
    packed = desk.client.get(f"{path}books/", headers={"Accept": "application/zip"})
    labels = zipfile.ZipFile(io.BytesIO(packed.content)).namelist()
    file = SimpleUploadedFile("r.json", json.dumps(record_for(labels, "ccmmmm")).encode())
    attached = desk.client.post(f"{path}records/", {"record": file})
    assert attached.status_code == 201
    score = attached.json()["score"]
    assert (score["mean_recall"], score["judged_where"]) == (33.3, "elsewhere")
    assert not any(name in listed.text + attached.text for name in ("Zephyr", "Quillon"))
    assert desk.client.get(LIST).json()["awaiting_record"] == []
    assert len(desk.client.get(LIST, {"judge": "another"}).json()["awaiting_record"]) == 1
    assert "Awaiting a record" not in desk.get("dashboard").text

    for bad in (b"", b"[", b'{"books": {}}'):
        assert desk.client.post(f"{path}records/", bad, "application/json").status_code == 400
    assert "Send one judge record" in desk.client.post(f"{path}records/", {"a": "b"}).text
    assert send(desk, entry, "cccccc", "?replace=perhaps").status_code == 400


def test_a_published_record_is_replaced_and_detached_in_public(benchmark, client, tmp_path):
    make_recorded(benchmark, ["cccmmm"] * 3)
    desk, (team, owner) = Desk(benchmark), make_team()
    entry = make_published(benchmark, team=team)
    send(desk, entry, "cmmmmm")
    cell = Verdict.objects.get(book=entry.books[0], claim__code="K-2", judge__name="recorded")
    append_ruling(cell, Outcome.PARTIAL, "Half is there.", reviewer=None, rulings_seen=0)
    assert "replace" in send(desk, entry, "cccccm").json()["detail"]
    assert "needs a reason" in send(desk, entry, "cccccm", "?replace=true").json()["detail"]
    for _ in range(2):
        score = send(desk, entry, "cccccm", "?replace=true&reason=Wrong+file.").json()["score"]
    assert (score["rank"], score["runs_sorted"]) == (1, [83.3, 83.3, 66.7])
    earlier = entry.record_changes.get().earlier_cells[entry.books[0].label]
    assert earlier["K-2"] == {"votes": ["missing"], "rulings": ["partial"]}
    command("export_board", "pottery", tmp_path / "out")
    provenance = (tmp_path / "out" / "submissions" / entry.slug / "provenance.json").read_text()
    assert json.loads(provenance)["record_changes"][0]["reason"] == "Wrong file."

    path = reverse("api_records", args=[entry.pk])
    assert "Its records: recorded" in desk.client.delete(f"{path}?judge=offline").text
    assert desk.post("detach_record", entry.pk, judge="recorded").status_code == 400
    assert desk.client.delete(f"{path}?judge=recorded&reason=Other+books.").status_code == 204
    assert boards.first_board(benchmark).entry_count == 1
    for page in (
        client.get(reverse("board", args=["pottery"])),
        client.get(reverse("entry", args=["pottery", entry.slug])),
        client_for(owner).get(reverse("submission", args=[entry.pk])),
    ):
        words = words_of(page)
        assert "replaced the record from recorded" in words and "recall of 16.7" in words
        assert words.index("Other books.") < words.index("1 earlier") < words.index("Wrong file.")
    assert owner.notices.filter(title__contains="judge record").count() == 2
    assert benchmark.events.get(action="record.detached").actor == desk.user
    assert drift() == []


def test_a_mistyped_judge_goes_with_its_record_and_the_quota_stays_used(db, client):
    benchmark = make_benchmark(visibility="sealed")
    desk, entry = Desk(benchmark), make_entry(benchmark)
    drain()
    assert desk.client.get(LIST).json()["awaiting_record"][0]["judge"] is None
    send(desk, entry, "cmmmmm", judge="recrded")
    assert "Detach" in desk.get("own_harness", entry.pk).text
    desk.post("detach_record", entry.pk, judge="recrded")
    entry.refresh_from_db()
    assert not Judge.objects.filter(name="recrded").exists()
    assert entry.uses_quota and status_of(entry).name == "waiting"

    send(desk, entry, "ccmmmm")
    publish.publish(entry, OPERATOR)
    assert "recrded" not in client.get(reverse("entry", args=["pottery", entry.slug])).text
    refused = desk.post("detach_record", entry.pk, judge="recorded", reason="Wrong.")
    assert "only score of a published entry" in refused.text


@pytest.mark.parametrize("has_entries", [False, True])
def test_the_first_board_is_never_an_empty_import_and_its_change_is_told(benchmark, has_entries):
    if has_entries:
        make_published(benchmark)
    desk, entry = Desk(benchmark), make_entry(benchmark)
    drain()
    send(desk, entry, "cmmmmm")
    told = desk.user.notices.filter(title__contains="visitors now see")
    assert boards.first_board(benchmark).judge.name == "offline" and not told.exists()
    publish.publish(entry, OPERATOR)
    assert boards.first_board(benchmark).judge.name == "recorded"
    assert "recorded, version 1" in told.get().title and "offline, version 1" in told.get().body
