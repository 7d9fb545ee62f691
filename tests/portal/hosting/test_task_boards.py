"""A maintainer starts a task board in the browser, adds to it and corrects it."""

import io

import pytest
from django.core.management import call_command

from judging.models import AuditEvent, Benchmark
from leaderboard.models import RecordChange
from portal.submissions.models import Draft
from tests.support.factories import client_for, make_team, make_user
from tests.support.result_uploads import Page, make_task_board, table, words_of
from tests.support.uploading import upload

RESULTS = "/b/chores/manage/results/"


@pytest.fixture
def maintainer(db):
    return client_for(make_user("grace@example.org", role="maintainer"))


def figures(client):
    rows = client.get("/api/v1/benchmarks/chores/leaderboard/").json()["results"]
    return [(row["system_name"], row["mean_recall"], row["mean_score"]) for row in rows]


def test_a_board_is_started_added_to_corrected_and_deleted(maintainer, client):
    new = {"name": "Chores", "kind": "tasks", "visibility": "public"}
    assert maintainer.post("/benchmarks/new/", new).url == RESULTS
    assert RESULTS in maintainer.get("/b/chores/").text
    page = Page(maintainer, RESULTS)
    said = page.press(files={"all.csv": table(A=[10, 7, 4, 0], B=[6, 6, 6, 6], C=[9])})
    assert "Give “Maximum score”" in said
    assert "“Leave the entry out” leaves such an entry out" in page.press(max_score="10")
    said = page.press("submit", partial="skip", pass_mark="7", cluster_by="scenario")
    assert "press Confirm again" in said
    assert "2 entries and 4 tasks" in said
    assert "Clusters: 2, by scenario" in said
    assert client.get("/b/chores/").status_code == 404

    assert "2 added" in page.press("submit")
    assert figures(client) == [("A", 50.0, 52.5), ("B", 0.0, 60.0)]
    board = Benchmark.objects.get()
    assert (board.pass_mark, board.max_score, board.cluster_by) == ("7", "10", "scenario")
    assert (board.run_count, board.accepts_results, Draft.objects.count()) == (1, False, 0)
    assert AuditEvent.objects.get(action="benchmark.imported").actor.email == "grace@example.org"

    said = page.press(files={"more.csv": table(B=[8, 8, 8, 6], D=[1, 2, 3, 4])})
    assert "'B' is on the board with other results for 3 tasks" in said
    assert "This replaces the results of B." in page.press(replace="on")
    assert "1 added, 1 updated" in page.press("submit", reason="The grader had a bug.")
    assert figures(client) == [("B", 75.0, 75.0), ("A", 50.0, 52.5), ("D", 0.0, 25.0)]
    assert "The grader had a bug." in client.get("/b/chores/").text

    maintainer.post("/b/chores/manage/delete/", {"confirm": "chores"})
    assert not Benchmark.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_new_pass_mark_or_maximum_grades_every_entry_again(maintainer):
    make_task_board(accepts_results=True, auto_publish=True)
    team, owner = make_team()
    upload(client_for(owner), {"a.csv": table(Own=[60, 60, 60, 57])}, slug="chores")
    assert figures(maintainer) == [("Base", 50.0, 52.5), ("Own", 0.0, 59.2)]

    def save(**typed):
        form = maintainer.get("/b/chores/manage/").context["form"]
        shown = {field.name: field.value() for field in form if field.value()}
        return words_of(maintainer.post("/b/chores/manage/", shown | typed, follow=True))

    again = {"files": {"a.csv": table(Base=[100, 70, 40, 0])}, "replace": "on", "pass_mark": "57"}
    assert "in the board's settings" in Page(maintainer, RESULTS).press(**again)
    assert "needs a reason" in save(pass_mark="57")
    assert "above every score" in save(pass_mark="570", reason="A slip.")
    assert "impossible on a scale from 0 to 80" in save(max_score="80", reason="A slip.")
    assert (Benchmark.objects.get().pass_mark, RecordChange.objects.count()) == ("70", 0)

    assert "Saved." in save(pass_mark="57", reason="The paper's mark is 57.")
    assert figures(maintainer) == [("Own", 100.0, 59.2), ("Base", 50.0, 52.5)]
    assert RecordChange.objects.get().entry.team == team
    log = words_of(maintainer.get("/b/chores/review/log/"))
    assert "record.replaced" in log and "graded-elsewhere" not in log
    assert "graded again" in owner.notices.first().title

    save(max_score="200", pass_mark="", cluster_by="scenario", reason="It is out of 200.")
    assert [(name, score) for name, _, score in figures(maintainer)] == [
        ("Own", 29.6),
        ("Base", 26.2),
    ]
    save(max_score="100", reason="No, out of 100.")
    notes = words_of(maintainer.get("/b/chores/"))
    assert "a mean pass rate of 100.0" in notes and "a mean score of 29.6" in notes
    board = Benchmark.objects.get()
    assert (board.has_pass_mark, board.entries.first().scores.first().tally.units) == (False, 2)
    call_command("check_data", stdout=io.StringIO())


def test_a_maintainers_pending_results_cannot_become_a_submission(maintainer):
    make_task_board(accepts_results=True)
    page = Page(maintainer, RESULTS)
    page.press(files={"a.csv": table(A=[90] * 4)})
    assert "Continue with it" in words_of(maintainer.get(RESULTS))
    page.url = "/b/chores/submit/"
    assert "no longer available" in page.press("submit")
