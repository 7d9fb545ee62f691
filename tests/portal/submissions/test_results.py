"""Teams submit their harness's results to a task board."""

import io
import json
import re
import zipfile

import pytest
from django.core.management import call_command

from judging import claimsets, storage
from judging.models import Benchmark, Vote
from leaderboard.access import OPERATOR
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results import read_graded
from leaderboard.importing.results import import_graded
from leaderboard.models import Board, Entry
from portal.hosting.benchmark_settings import configure
from portal.submissions.upload import parse_results
from portal.submissions.upload.choice_names import as_flags
from portal.submissions.views import submission
from tests.support.factories import client_for, make_user
from tests.support.packing import zipped
from tests.support.result_uploads import (
    TASKS,
    Page,
    make_task_board,
    table,
    terminal_bench_run,
    words_of,
)
from tests.support.uploading import post_files, upload

API = "/api/v1/benchmarks/chores/"
OF_BOOKS = re.compile(
    r"\b(books?|judg\w+|spend\w*|claims?|verdicts?|rulings?|cells?|recall)\b", re.I
)
TWO_RUNS = terminal_bench_run("out/r2", True, True, True, None) | terminal_bench_run(
    "out/r10", True, False, True, True
)


@pytest.fixture
def board(db):
    return make_task_board(accepts_results=True)


def send(client, files, **fields):
    return upload(client, files, slug="chores", **fields)


def test_a_task_board_takes_no_uploads_until_its_maintainer_allows_them(owner):
    board = make_task_board()
    refused = send(owner, TWO_RUNS)
    assert (refused.status_code, "does not accept" in refused.json()["detail"]) == (409, True)
    assert post_files(owner, f"{API}submissions/check/", TWO_RUNS, {}).status_code == 409
    assert "does not accept" in Page(owner, "/b/chores/submit/").press(files=TWO_RUNS)
    assert "/submit/" not in owner.get("/b/chores/").text

    maintainer = client_for(make_user(role="maintainer", benchmark=board))
    maintainer.post("/b/chores/manage/", {"visibility": "public", "accepts_results": "on"})
    assert "/submit/" in owner.get("/b/chores/").text
    assert send(owner, TWO_RUNS).status_code == 201


@pytest.mark.django_db(transaction=True)
def test_results_are_reviewed_published_marked_and_exported(board, owner, stored, tmp_path):
    logs = {f"out/r2/t{n}/agent-logs/step.json": b"{}" for n in range(1200)}
    files = {"all.zip": zipped(TWO_RUNS | logs), "metadata.yaml": b"version: 1.10\n"}
    before = claimsets.current(board).tags
    understood = post_files(owner, f"{API}submissions/check/", files, {}).json()
    assert (understood["results"]["runs"], understood["results"]["tasks"]) == (2, 4)
    assert "6 of 8 trials passed" in " ".join(understood["results"]["summary"])
    assert "1 trial that ended in an error" in " ".join(understood["warnings"])
    assert (Entry.objects.count(), stored()) == (1, [])

    sent = send(owner, files).json()
    assert (sent["status"], sent["score"]["mean_recall"]) == ("judged", 75.0)
    assert send(owner, files).json()["id"] == sent["id"]
    entry = Entry.objects.get(pk=sent["id"])
    assert (entry.system_name, entry.model, entry.version) == ("heron", "zephyr-2", "1.10")
    kept = zipfile.ZipFile(io.BytesIO(storage.read(entry.attachments.get())))
    assert {name: kept.read(name) for name in kept.namelist()} == TWO_RUNS
    assert "heron" not in owner.get("/b/chores/").text

    staff = client_for(make_user(role="maintainer", benchmark=board))
    review = f"/review/submissions/{entry.pk}/"
    assert not re.search("heron|zephyr|out/r", staff.get(review).text)
    own = [f"/submissions/{entry.pk}/{end}" for end in ("", "correct/")] + ["/b/chores/submit/"]
    own.append("/submissions/")
    staffs = ["review/", "review/submissions/", "manage/", "manage/results/", "manage/people/"]
    pages = [(owner, url) for url in own] + [(staff, f"/b/chores/{url}") for url in staffs]
    for client, url in [*pages, (staff, review)]:
        page = client.get(url)
        assert OF_BOOKS.findall(words_of(page)) == [], url
        for link in set(re.findall(r'<a [^>]*href="(/[^"#]*)', page.text.partition("<main")[2])):
            assert client.get(link.replace("&amp;", "&"), follow=True).status_code == 200, link
    assert OF_BOOKS.findall(owner.get(f"/submissions/{entry.pk}/scorecard.md").text) == []

    staff.post(f"{review}publish/")
    rows = owner.get(f"{API}leaderboard/").json()["results"]
    assert [(r["system_name"], r["self_reported"]) for r in rows] == [
        ("heron", True),
        ("Base", False),
    ]
    shown = ["", "embed/", "board.md", "compare/", "plots/", f"claims/{TASKS[0]}/"]
    for url in [*shown, f"entries/{entry.slug}/", f"entries/{entry.slug}/badge.svg"]:
        assert "self-reported" in owner.get(f"/b/chores/{url}", follow=True).text, url
    board.refresh_from_db()
    assert (claimsets.current(board).tags, board.max_score, board.run_count) == (before, "100", 2)

    call_command("export_board", "chores", str(tmp_path / "export"), stdout=io.StringIO())
    call_command("import_benchmark", tmp_path / "export", slug="copy", stdout=io.StringIO())
    copy = Benchmark.objects.get(slug="copy")
    assert copy.entries.get(is_self_reported=True).system_name == "heron"
    assert not copy.accepts_results
    call_command("check_data", stdout=io.StringIO())


def test_the_page_asks_which_entry_and_what_gaps_count_as(board, owner):
    page = Page(owner, "/b/chores/submit/")
    both = table(Alpha=[90, 90, 90, 90], Beta=[80, 80, 50])
    assert "hold 2 entries: Alpha, Beta" in page.press(files={"mine.csv": both})
    assert "Alpha: 1 run, 4 of 4 trials passed" in page.press(entry="Alpha")
    assert page.fields["system_name"] == "Alpha"

    said = page.press("submit", entry="Beta")
    assert "it ran 3 of 4 tasks" in said
    assert "with “Count missing results as failures”" in said
    assert "2 of 4 trials passed" in page.press(missing_as_fail="on")
    assert Entry.objects.count() == 1
    assert "Scored." in page.press("submit")
    entry = Entry.objects.get(is_self_reported=True)
    assert (entry.system_name, entry.scores.first().mean_score) == ("Beta", 0.525)
    assert "Mean score 52.5%" in words_of(page.response)
    assert "- Mean score: 52.5% (95%" in owner.get(f"/submissions/{entry.pk}/scorecard.md").text
    assert storage.read(entry.attachments.get()) == both


def test_files_that_do_not_fit_the_board_are_refused_with_the_cause(board, owner, monkeypatch):
    nameless = table(A=[1, 90, 90, 90]).replace(b"entry,", b"").replace(b"A,", b"")
    for files, cause in [
        ({"a.csv": table(A=[90] * 4).replace(b"sort-logs", b"new")}, "board does not have 1"),
        ({"a.csv": table(A=[900, 90, 90, 90])}, "impossible on a scale from 0 to 100"),
        ({"a.csv": nameless}, "The system needs a name"),
        ({"book_r1.md": b"# Notes"}, "These can be read: a Terminal-Bench"),
        ({"out/run.log": b"Done."}, "No result files were found"),
        ({}, "no result files"),
        ({"a.zip": b"PK broken"}, "damaged"),
    ]:
        refused = send(owner, files, notes="A test.")
        assert (refused.status_code, cause in refused.json()["detail"]) == (400, True), refused.text
        assert not re.search("--[a-z]|another board", refused.text)
    assert "no entry 'B'" in send(owner, {"a.csv": table(A=[90] * 4)}, entry="B").text
    monkeypatch.setattr(parse_results, "MOST_TRIALS", 7)
    assert "over 7 trials" in send(owner, TWO_RUNS).text
    assert Entry.objects.count() == 1


def test_files_without_folders_or_names_can_be_runs_of_one_entry(board, owner):
    as_curl_sends = [(name.rpartition("/")[2], data) for name, data in TWO_RUNS.items()]
    assert send(owner, as_curl_sends).json()["score"]["runs_sorted"] == [75.0, 75.0]

    def report(solved):
        return json.dumps({"submitted_ids": TASKS, "resolved_ids": TASKS[:solved]}).encode()

    reports = {"first.json": report(1), "second.json": report(2)}
    detail = send(owner, reports).json()["detail"]
    assert detail.endswith("hold 2 entries: first, second. Choose one with the field `entry`.")
    assert as_flags(detail).endswith("Choose one with --entry.")
    joined = send(owner, reports, entry="all", system_name="Wren").json()
    assert (joined["score"]["system_name"], joined["score"]["runs_sorted"]) == ("Wren", [50, 25])


def test_a_scorecard_of_a_thousand_tasks_opens_a_page_at_a_time(db, monkeypatch):
    monkeypatch.setattr(submission, "_CELLS_A_PAGE", 10)
    rows = "entry,item,result\n" + "".join(f"A,t{at:04},pass\n" for at in range(1001))
    files = {"a.csv": rows.encode()}
    import_graded(read_graded(files, Options()), "chores", accepts_results=True)
    owner = client_for(make_user(team="Wagtail Labs"))
    page = owner.get(send(owner, files).json()["url"], {"page": 101})
    assert re.findall(r'id="claim-(\w+)', page.text) == ["t1000"]
    assert "Page 101 of 101" in page.text


def test_a_sealed_board_names_none_of_its_tasks_to_a_team(board, owner):
    configure(board, OPERATOR, {"visibility": "sealed"})
    some = {"a.csv": table(A=[90])}
    answers = [
        send(owner, some),
        send(owner, {"a.csv": some["a.csv"].replace(b"sort-logs", b"new")}),
        accepted := send(owner, some, missing_as_fail="true"),
        owner.get(accepted.json()["url"]),
    ]
    assert [answer.status_code for answer in answers] == [400, 400, 201, 200]
    assert accepted.json()["score"] is None
    assert not [task for task in TASKS[1:] for answer in answers if task in answer.text]


def test_quota_correction_withdrawal_and_deletion_are_those_of_books(board, owner, stored):
    configure(board, OPERATOR, {"quota_submissions": 2, "auto_publish": True})
    public = send(owner, {"a.csv": table(A=[90] * 4)}).json()
    private = send(owner, TWO_RUNS, keep_private="true").json()
    assert (public["status"], private["status"]) == ("published", "judged")
    assert send(owner, {"a.csv": table(B=[90] * 4)}).status_code == 429

    url = f"/api/v1/submissions/{private['id']}/"
    fixed = owner.patch(url, {"system_name": "Heron"}, "application/json").json()
    assert (fixed["status"], fixed["metadata"]["system_name"]) == ("judged", "Heron")
    states = [owner.post(f"{url}{step}/").json()["status"] for step in ("withdraw", "reinstate")]
    assert (states, Board.objects.count()) == (["withdrawn", "judged"], 1)

    owner.post(f"{url}withdraw/")
    assert Vote.objects.filter(failure_reason="slow").exists()
    assert (owner.delete(url).status_code, len(stored())) == (204, 1)
    assert not Vote.objects.filter(failure_reason="slow").exists()
