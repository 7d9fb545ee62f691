"""Rounds that are drawn and rated on the site."""

import csv
import io
from itertools import groupby
from random import Random

import pytest
from django.core.management import call_command

from judging import claimsets
from judging.core.errors import Conflict, InputError, Refusal
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Book, Verdict
from judging.models.calibration import Label, Sample
from judging.rulings import append_ruling
from leaderboard import labelling, rating_withdrawals
from leaderboard.access import OPERATOR, Viewer
from leaderboard.human_recall import sampling
from leaderboard.models import HumanRecall, RecallRound, Score
from portal.hosting.deletion import delete_benchmark
from tests.support.factories import client_for, make_user
from tests.support.human_recall import draw, import_kilns, rate, totals

pytestmark = pytest.mark.django_db

ENTRY = "/b/kilns/entries/alpha/"


@pytest.fixture
def kilns(tmp_path):
    return import_kilns(tmp_path)


@pytest.fixture
def rater(kilns):
    return make_user(role="maintainer", benchmark=kilns)


def rows(client):
    results = client.get("/api/v1/benchmarks/kilns/leaderboard/").json()["results"]
    return {row["slug"]: row["human_recall"] for row in results}


def test_only_a_finished_round_is_published_and_no_score_changes(kilns, rater, client):
    assert "uman-checked" not in client.get("/b/kilns/").text + client.get(ENTRY).text
    scores = list(Score.objects.values())
    *most, last = draw(kilns).cells.all()
    books = [cell.book_id for cell in [*most, last]]
    assert len(list(groupby(books))) == 3 and len(books) == 12
    with pytest.raises(Conflict, match="alpha cannot be sampled now"):
        draw(kilns)
    rate(most, rater)
    assert rows(client) == {"alpha": None, "beta": None}
    assert "being rated" in client.get(ENTRY).text

    rate([last], rater)
    assert rows(client) == {
        "alpha": {"estimate": 25.0, "ci95": [25.0, 25.0], "labelled": 12},
        "beta": None,
    }
    for page in ("/b/kilns/", ENTRY):
        assert "credibly <strong>too generous" in client.get(page).text
    table = csv.DictReader(io.StringIO(client.get("/b/kilns/board.csv").text))
    assert [(r["human_recall"], r["human_recall_labelled"]) for r in table] == [
        ("25.0", "12"),
        ("", ""),
    ]
    assert list(Score.objects.values()) == scores

    rate([*most, last], rater, correct=("K-1", "K-2", "K-3", "K-4"))
    page = client.get(ENTRY).text
    assert "ratings of 9 cells changed" in page and "the estimate is 25.0" in page
    assert "credibly" not in page and "changed after they" in client.get("/b/kilns/").text
    assert rows(client)["alpha"] == {"estimate": 100.0, "ci95": [25.0, 100.0], "labelled": 12}
    second = make_user(role="reviewer", benchmark=kilns)
    rate([last], second, correct=())  # a tie counts as a half
    assert (totals(kilns)["estimate"], totals(kilns)["raters"]) == (95.8, 2)


def test_a_judge_that_credits_less_than_people_is_called_too_strict(kilns, rater, client):
    rate(draw(kilns).cells.all(), rater, correct=("K-1", "K-2", "K-3", "K-4"))
    assert "credibly <strong>too strict" in client.get(ENTRY).text


def test_rulings_tables_and_other_samples_never_count(kilns, rater, client):
    rate(labelling.draw_sample(kilns, OPERATOR, size=2, seed=1).cells.all(), rater)
    assert totals(kilns) is None
    rate(draw(kilns, 0.25).cells.all(), rater)
    before = totals(kilns)
    assert before["labelled"] < 12

    rate(labelling.draw_sample(kilns, OPERATOR, size=12, seed=1).cells.all(), rater)
    lines = [f"alpha,{run},K-{claim},contradicted" for run in (1, 2, 3) for claim in (1, 2, 3, 4)]
    table = "\n".join(["entry,book,claim_id,human_verdict", *lines]).encode()
    labelling.import_labels(claimsets.current(kilns), OPERATOR, table, "picked.csv")
    picked = Sample.objects.create(
        claim_set=claimsets.current(kilns), seed=0, drawn_from=12, is_hand_picked=True
    )
    sampling.add_cells(
        picked, list(Label.objects.values_list("book", "claim").distinct()), Random(0)
    )
    rate(picked.cells.all(), make_user(role="reviewer", benchmark=kilns), correct=())
    cell = Verdict.objects.filter(
        judge__name="grader", book__run__entry__slug="alpha", value="missing"
    )[0]
    append_ruling(cell, Outcome.CORRECT, "It is there.", reviewer=None, rulings_seen=0)
    assert totals(kilns) == before
    assert "By the judge, without rulings</dt><dd>66.7" in client.get(ENTRY).text


def test_a_later_round_adds_new_cells_and_a_withdrawn_one_stays_listed(kilns, rater, client):
    first = draw(kilns, 0.25)
    rate(first.cells.all(), rater)
    after_first = totals(kilns)
    with pytest.raises(InputError, match="already have enough"):
        draw(kilns, 0.25)
    second = draw(kilns)
    assert first.cells.count() + second.cells.count() == 12
    chances = [{c["chance"] for c in r.design["cells"]} for r in RecallRound.objects.all()]
    assert all(0 < chance <= 1 for each in chances for chance in each)
    rate(second.cells.all()[1:], rater)
    assert totals(kilns) == after_first
    rate(second.cells.all()[:1], rater)
    assert totals(kilns)["ci95"] == [25.0, 25.0]

    withdrawal = rating_withdrawals.withdraw_sample(second, OPERATOR, "A reason for staff.")
    page = client.get(ENTRY).text
    assert totals(kilns) == after_first and "<td>withdrawn" in page and "for staff" not in page
    rating_withdrawals.restore(withdrawal, OPERATOR)
    assert totals(kilns)["labelled"] == 12
    rating_withdrawals.withdraw_rater(first.cells.first().book.labels.first(), OPERATOR, "Rushed.")
    assert totals(kilns) is None


def test_skipped_cells_widen_the_interval_both_ways(kilns, rater):
    sample, staff = draw(kilns), client_for(rater)
    skipped = [sample.cells.filter(claim__code=code).first() for code in ("K-1", "K-2")]
    rate(set(sample.cells.all()) - set(skipped), rater)
    assert "without its 2 unrated cells" in staff.get("/b/kilns/labelling/").text
    page = staff.post(f"/b/kilns/labelling/samples/{sample.pk}/finish/", follow=True).text
    assert "with 2 skipped cells" in page
    assert (totals(kilns)["ci95"], totals(kilns)["labelled"]) == ([16.7, 33.3], 10)
    with pytest.raises(Conflict, match="not a round that is still being rated"):
        sampling.finish_round(sample, OPERATOR)
    rate(skipped, rater)
    assert totals(kilns)["ci95"] == [25.0, 25.0]
    rating_withdrawals.withdraw_own_rating(skipped[0], Viewer(rater))
    assert totals(kilns)["ci95"] == [16.7, 25.0]
    rate(skipped[:1], rater, correct=())  # removing a rating first does not hide the change
    assert (totals(kilns)["changed"], totals(kilns)["first_estimate"]) == (1, 25.0)


def test_raters_share_an_open_round_and_can_each_rate_a_finished_one(kilns, rater):
    sample = draw(kilns)
    url = f"/b/kilns/labelling/samples/{sample.pk}/"
    rate(sample.cells.exclude(position__in=(5, 9)), rater)
    second = client_for(make_user(role="reviewer", benchmark=kilns))
    assert f'{url}5/">Start rating' in second.get("/b/kilns/labelling/").text
    page = second.get(f"{url}5/").text
    assert "book 2 of 3" in page and "new book" in page
    assert [word for word in ("grader", "unanimous") if word in page] == []
    assert second.post(f"{url}5/", {"value": "missing"}).url == f"{url}9/"
    page = second.post(f"{url}9/", {"value": "missing"}, follow=True).text
    assert "Other people have rated the rest" in page and f'{url}1/">Continue' in page
    assert (totals(kilns)["labelled"], totals(kilns)["raters"]) == (12, 2)


def test_the_page_counts_before_it_draws_and_refuses_what_cannot_be_rated(
    kilns, rater, monkeypatch
):
    staff, url = client_for(rater), "/b/kilns/labelling/rounds/"
    asked = {"entries": ["alpha"], "margin": 0}
    assert "beta" not in staff.get(url).text
    assert "This takes 12 ratings" in staff.post(url, asked).text
    for bad, said in (
        ({"entries": ["beta"]}, "beta cannot be sampled now"),
        ({"entries": []}, "Choose at least one"),
        ({"margin": "nan"}, "Enter a number"),
    ):
        response = staff.post(url, asked | bad | {"draw": "yes"})
        assert response.status_code == 400 and said in response.text
    monkeypatch.setattr(sampling, "MOST_CELLS", 11)
    assert "a round may have 11" in staff.post(url, asked | {"draw": "yes"}).text
    assert not RecallRound.objects.exists()
    Book.objects.update(holds_canary=True)
    assert "No entry can be sampled" in staff.get(url).text


@pytest.mark.django_db(transaction=True)
def test_sealing_checking_the_data_and_deleting(kilns, rater, client):
    rate(draw(kilns).cells.all(), rater)
    Benchmark.objects.update(visibility="sealed")
    page = client.get(ENTRY).text
    assert "25.0" in page and "unanimous" not in page
    assert "correct, unanimous" in client_for(rater).get(ENTRY).text

    HumanRecall.objects.update(totals=None)
    said = io.StringIO()
    with pytest.raises(Refusal):
        call_command("check_data", stdout=said)
    assert "human-checked recall is out of date" in said.getvalue()
    call_command("check_data", "--rebuild", stdout=said)
    assert totals(kilns)["estimate"] == 25.0

    delete_benchmark(kilns, OPERATOR)
    assert not (RecallRound.objects.exists() or HumanRecall.objects.exists())
