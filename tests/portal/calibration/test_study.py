import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from judging import claimsets
from judging.calibration import calibrate, raters_of
from judging.core.errors import Conflict, InputError
from judging.models import Job, Judge
from judging.models.calibration import Label, Sample
from judging.models.study import ImportedConfiguration, ImportedReply
from leaderboard import labelling, rating_withdrawals
from leaderboard.access import OPERATOR, Viewer
from leaderboard.human_recall import sampling
from leaderboard.judge_study import importing
from leaderboard.models import Board
from leaderboard.workflow import publish, release_claims, second_opinion, switch_judge
from portal.hosting.deletion import delete_benchmark
from portal.hosting.spending_limits import limit_benchmark
from portal.review import takedown
from portal.submissions.delete import delete
from tests.support.factories import (
    FACTS,
    client_for,
    drain,
    make_entry,
    make_published,
    make_recorded,
    make_team,
    make_user,
)
from tests.support.hosting import fix_claim
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.studies import reply_line, studied, votes_table

pytestmark = pytest.mark.django_db

STUDY = "/b/pottery/study/"


@pytest.fixture
def maintainer(benchmark):
    return client_for(make_user(role="maintainer", benchmark=benchmark))


def rate(entry, letters):
    table = votes_table(entry, letters)
    labelling.import_labels(claimsets.current(entry.benchmark), OPERATOR, table, "ratings.csv")


def books():
    return [book_quoting("K-1", "K-2") for _ in range(3)]


def start(client, *judges, cells):
    chosen = {"judges": [judge.pk for judge in judges], "estimated_cells": cells}
    return client.post(f"{STUDY}judges/", chosen)


def links(page, path):
    """The URL and the text of each link under this path."""
    found = re.findall(rf'<a href="({STUDY}{path}[^"]*)">([^<]*)</a>', page.text)
    return [(html.unescape(url), text) for url, text in found]


def test_imported_votes_are_shown_opened_and_removed_and_appear_nowhere_else(
    benchmark, maintainer, client
):
    entry = make_recorded(benchmark, ["cccmmm"] * 3)
    assert "No cell has a rating yet" in maintainer.get(STUDY).text
    assert "Choose a file" in maintainer.post(f"{STUDY}import/").text
    name = "=<b>A&B</b>"
    table = votes_table(entry, "ccmmcm", **{name: "ccc mmc c m m -", "other": "c c c c m m"})

    def send(data):
        return maintainer.post(f"{STUDY}import/", {"votes": SimpleUploadedFile("votes.csv", data)})

    refused = send(table.replace(b"K-2", b"K-9"))
    assert refused.status_code == 400 and "votes.csv, line 3" in refused.text
    assert send(table).status_code == 302

    page = maintainer.get(STUDY, {"baseline": name})
    assert name not in page.text and "not all judged the same cells" in page.text
    assert "/b/pottery/manage/claims/K-3/edit/" in page.text
    counts = {url: text for url, text in links(page, r"cells/\?") if "claim=" not in url}
    assert len(counts) == 3 * 3 + 2 + 1
    for url, text in counts.items():
        listed = {cell for cell, _ in links(maintainer.get(url), r"cells/\w")}
        assert len(listed) == int(re.search(r"\d+", text)[0]), url
    of_claim = maintainer.get(f"{STUDY}cells/", {"claim": "K-4", "show": "credits"})
    cell = maintainer.get(links(of_claim, r"cells/\w")[0][0]).text
    assert FACTS["K-4"] in cell and "1 of 3 differ" in cell
    saved = maintainer.get(STUDY, {"table": "judges", "as": "csv"}).text
    assert f"'{name}" in saved and "0.333" in saved

    assert "other" not in re.findall(r">(\w+)<", client.get("/b/pottery/judges/").text)
    assert not Judge.objects.filter(name="other").exists()

    other = benchmark.configurations.get(name="other")
    recorded = Judge.objects.get(name="recorded")
    maintainer.post(f"{STUDY}remove/", {"remove": f"imported-{other.pk} judge-{recorded.pk}"})
    assert set(studied()["judges"]) == {name}
    start(maintainer, recorded, cells=0)
    assert set(studied()["judges"]) == {"recorded", name}
    delete_benchmark(benchmark, OPERATOR)
    assert not ImportedConfiguration.objects.exists()


def test_imported_replies_follow_their_votes_and_go_with_their_book(benchmark, maintainer):
    entry = make_published(benchmark, books())
    cell = f"{STUDY}cells/{entry.books[0].label}/K-1/"

    def send(votes, *replies):
        files = {
            "votes": SimpleUploadedFile("votes.csv", votes_table(entry, "cm", other=votes)),
            "replies": [SimpleUploadedFile("pass.jsonl", each) for each in replies],
        }
        return maintainer.post(f"{STUDY}import/", files)

    first = reply_line(entry, "Other", "K-1", "correct", quote=FACTS["K-1"], says="<i>Stated.")
    second = reply_line(entry, "other", "K-1", "missing", quote="Made up.", **{"pass": 2})
    send("cmc m", first.replace(b"Stated", b"Old"))
    send("cmc m", first, second + reply_line(entry, "other", "K-2", "correct", says="Unmatched."))
    page = maintainer.get(cell).text
    assert "Read 2 replies" in page and "left out: pass.jsonl line 2" in page
    replies = page.partition(">other</span>")[2].partition("</details>")[0]
    assert "Stated." in replies and "<i>" not in replies and "Old." not in replies
    assert replies.count("In the book") == replies.count("not found in the book") == 1

    draft = fix_claim(benchmark, "K-1", evidence=({"note": "the log"},))
    release_claims.release(draft, OPERATOR, "K-1 has its evidence.", carry_over=True)
    assert studied()["judges"]["other"]["cells"] == 2 and "Stated." in maintainer.get(cell).text
    send("pmc m")
    page = maintainer.get(cell).text
    assert "Stated." not in page and "Made up." in page

    takedown.take_down(entry, entry.books[0], OPERATOR, "Not theirs to share.")
    assert send("cmc m", first).status_code == 400 and not ImportedReply.objects.exists()


def test_judges_run_after_one_estimate_make_no_board_and_can_be_removed(
    benchmark, maintainer, provider, client
):
    entry = make_published(benchmark, books())
    rate(entry, "ccm")
    judges = [make_llm_judge(provider, name, passes=1) for name in ("first", "second")]
    assert start(maintainer, *judges, cells=6).status_code == 400  # not allowed here yet
    benchmark.allowed_judges.set(judges)
    boards = Board.objects.count()

    assert "Estimated for 6 requests" in start(maintainer, *judges, cells="").text
    assert "Check the new estimate" in start(maintainer, *judges, cells=5).text
    assert not Job.objects.filter(judge__in=judges).exists()
    start(maintainer, *judges, cells=6)
    start(maintainer, *judges, cells=6)
    assert "Judge study</a> under" in maintainer.get("/b/pottery/review/").text
    assert "has not finished" in maintainer.get(STUDY).text
    assert "/judges/first/" not in client.get("/b/pottery/judges/").text
    maintainer.post(f"{STUDY}remove/", {"remove": f"judge-{judges[1].pk}"})
    drain()

    assert [judge.attempts.count() for judge in judges] == [3, 0]
    assert Board.objects.count() == boards
    assert {name: j["kappa"] for name, j in studied()["judges"].items()} == {
        "first": 1,
        "offline": 1,
    }
    assert "/judges/first/" in client.get("/b/pottery/judges/").text
    cell = maintainer.get(f"{STUDY}cells/{entry.books[0].label}/K-1/").text
    assert "In the book" in cell and "<mark" in cell and "The judge’s reasoning" in cell

    maintainer.post(f"{STUDY}remove/", {"remove": f"judge-{judges[0].pk}"})
    assert "/judges/first/" not in client.get("/b/pottery/judges/").text
    assert list(studied()["judges"]) == ["offline"]
    start(maintainer, judges[0], cells=0)
    assert studied()["judges"]["first"]["cells"] == judges[0].attempts.count() == 3


def test_an_entry_is_scored_though_a_stopped_study_had_its_cells(benchmark, maintainer, provider):
    entry = make_published(benchmark, books())
    rate(entry, "ccm")
    judge = make_llm_judge(provider, passes=1)
    benchmark.allowed_judges.add(judge)
    start(maintainer, judge, cells=3)
    with pytest.raises(Conflict, match="judging a sample here, for the judge study"):
        second_opinion.start(benchmark, judge, OPERATOR, standing=False)
    with pytest.raises(InputError, match="judging for the judge study"):
        limit_benchmark(benchmark, OPERATOR, usd=1, tokens=1, judges=[])
    switch_judge.make_official(benchmark, judge, OPERATOR, approved=True)
    maintainer.post(f"{STUDY}remove/", {"remove": f"judge-{judge.pk}"})
    drain()
    assert entry.scores.filter(board__judge=judge).exists() and judge.attempts.count() == 18


def test_a_blind_submission_stays_masked_and_its_deletion_stops_the_study(
    benchmark, maintainer, provider
):
    team, owner = make_team()
    texts = [f"Zephyrbot wrote this.\n\n{book}" for book in books()]
    entry = make_entry(benchmark, texts, team=team, system_name="Zephyrbot")
    drain()
    Label.objects.create(
        book=entry.books[0],
        claim=benchmark.claims.get(code="K-1"),
        value="missing",
        note="Zephyrbot?",
    )
    cell = f"{STUDY}cells/{entry.books[0].label}/K-1/"
    for path in (STUDY, f"{STUDY}cells/", cell):
        page = maintainer.get(path).text
        assert "K-1" in page and "zephyrbot" not in page.lower()
    assert "wrote this" in page

    judge = make_llm_judge(provider)
    benchmark.allowed_judges.add(judge)
    start(maintainer, judge, cells=1)
    publish.withdraw(entry, Viewer(owner), "")
    delete(entry, Viewer(owner))
    assert judge.jobs.get().state == Job.State.CANCELLED
    assert "wrote this" not in maintainer.get(cell).text


def test_a_second_rater_is_blind_and_never_counts_for_human_checked_recall(benchmark, maintainer):
    entry = make_published(benchmark, books())
    claim_set, book = claimsets.current(benchmark), entry.books[0]
    first, second = (make_user(role="reviewer", benchmark=benchmark) for _ in range(2))
    drawn = sampling.draw_round(benchmark, OPERATOR, [entry], 0.001)
    for cell in drawn.cells.all():
        if cell.position == 18:  # the round is still open
            assert "17 cells are hidden" in client_for(first).get(f"{STUDY}cells/").text
        is_stated = cell.claim.code in ("K-1", "K-2")
        is_slip = (cell.book, cell.claim.code) == (book, "K-3")
        labelling.add_label(cell, Viewer(first), "correct" if is_stated or is_slip else "missing")
    recall = entry.human_recalls.get().totals
    votes = votes_table(entry, "------", a="c c m m m m", b="c c m m m m")
    importing.import_files(claim_set, OPERATOR, votes=(votes, "votes.csv"))

    assert maintainer.post(f"{STUDY}hand-over/").status_code == 302
    assert maintainer.post(f"{STUDY}hand-over/").status_code == 409
    picked = Sample.objects.get(is_hand_picked=True)
    assert [(cell.book, cell.claim.code) for cell in picked.cells.all()] == [(book, "K-3")]
    rating, opened = (
        f"/b/pottery/labelling/samples/{picked.pk}/1/",
        f"{STUDY}cells/{book.label}/K-3/",
    )
    assert [c.get(rating).status_code for c in (maintainer, client_for(first))] == [404, 404]

    rater = client_for(second)
    assert "hand-picked" in rater.get("/b/pottery/labelling/").text
    for path in (STUDY, f"{STUDY}cells/?show=disputed", opened):
        assert "1 cell is hidden" in (page := rater.get(path).text) and "3 of 3" not in page
    assert "3 of 3 differ" in rater.get(opened, {"unhide": 1}).text

    rater.post(rating, {"value": "missing"})
    assert studied()["judges"]["a"]["kappa"] == 1 and not studied()["disputed"]
    assert entry.human_recalls.get().totals == recall
    raters = raters_of(Label.objects.counted())
    assert calibrate(Judge.objects.get(name="offline"), raters).between_raters == []

    rating_withdrawals.withdraw_sample(picked, OPERATOR, "They had talked.")
    assert Label.objects.counted().count() == 18 and len(studied()["disputed"]) == 1
    takedown.take_down(entry, book, OPERATOR, "Not theirs to share.")
    assert maintainer.post(f"{STUDY}hand-over/").status_code == 409
