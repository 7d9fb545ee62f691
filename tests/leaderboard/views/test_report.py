import pytest
from django.test import Client
from django.utils.html import strip_tags

from tests.support.factories import (
    client_for,
    make_benchmark,
    make_claims,
    make_entry,
    make_recorded,
    make_user,
)

pytestmark = pytest.mark.django_db
FACTS = {f"K-{number:02}": f"Kiln {number} is hot." for number in range(12)}


def said(client):
    return " ".join(strip_tags(client.get("/b/pottery/report/").text).split())


def board(letters, **fields):
    benchmark = make_benchmark(claims=make_claims(FACTS), run_count=1, **fields)
    for name, run in letters.items():
        make_recorded(benchmark, [run.ljust(12, "m")], system_name=name)
    return benchmark


@pytest.mark.parametrize(
    ("second", "finding"),
    [
        ("mmmmmmmmmmc", "Alder leads, and the gap is real"),
        ("ccccccccc", "Alder leads, but the gap could be luck"),
        ("mcccccccccc", "share first place"),
    ],
)
def test_the_finding_follows_the_comparison(second, finding):
    board({"Alder": "c" * 10, "Birch": second})
    page = said(Client())
    assert finding in page
    assert ("resolve" in page) == ("real" not in finding)
    assert "recorded. Its verdicts were made elsewhere" in page
    assert "first look" not in page


def test_it_names_strengths_and_what_nobody_found_but_no_unpublished_work():
    make_entry(board({"Alder": "mmcccccccp", "Birch": "ccc"}), system_name="Hidden")
    page = said(Client())
    assert "Best on office (7 of 10). Found 6 that no other did." in page
    assert "Best on studio (2 of 2). Found 2 that no other did." in page
    assert "nobody found: 3 of 12 Kiln 9 is hot.Kiln 10 is hot.Kiln 11 is hot. Who" in page
    assert "Hidden" not in page
    assert "not in this report" not in page


def test_a_sealed_report_has_no_claim_and_no_small_group():
    benchmark = board({"Alder": "mmcccccccp", "Birch": "ccc"}, visibility="sealed")
    page = said(Client())
    assert "Alder found 7 of the 12 facts" in page
    for secret in ("Kiln ", "studio", "office", "no other did", "3 of 12"):
        assert secret not in page
        assert secret in said(client_for(make_user(role="reviewer", benchmark=benchmark)))


def test_a_task_board_has_its_own_words():
    board({"Alder": "ccc", "Birch": "c"}, kind="tasks")
    page = said(Client())
    assert "Alder solved 3 of the 12 tasks" in page
    assert "Tasks that nobody solved: 9 of 12" in page
    assert "fact" not in page
