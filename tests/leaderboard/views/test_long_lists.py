"""A long list is paged or shortened, and what is left out can still be reached."""

import random
import re
from itertools import product

import pytest

from leaderboard import boards
from leaderboard.display.claim_index import ClaimIndex
from leaderboard.display.judged_twice import KINDS, JudgedTwice
from leaderboard.models import Score
from tests.support.factories import make_benchmark, make_claims, make_recorded
from tests.support.reading import figures_of, read

URL = "/b/pottery/"


@pytest.fixture
def pair(db):
    """Two entries on 230 claims. Alder is right on the first 120, and Birch on the last five."""
    claims = make_claims({f"K-{n:03}": f"Kiln {n} is cold." for n in range(230)})
    for number, claim in enumerate(claims):
        claim.tags["area"] = f"room {number % 40}"
    benchmark = make_benchmark(claims=claims, run_count=1)
    runs = {"Alder": "c" * 120 + "x" * 110, "Birch": "m" * 225 + "c" * 5}
    return [make_recorded(benchmark, [run], system_name=name) for name, run in runs.items()]


def codes(client, path, **query):
    found = re.findall(r'class="claim"><div><a [^>]*>K-(\d+)', client.get(URL + path, query).text)
    return list(map(int, found))


def test_many_claims_are_paged(client, pair):
    entry = f"entries/{pair[0].slug}/"
    assert codes(client, entry) == list(range(100))
    assert codes(client, entry, page=3) == list(range(200, 230))
    assert "K-169 … List all 110" in read(client, URL + entry)
    assert codes(client, entry, cells="contradicted", page=2) == list(range(220, 230))
    back = f"{entry}?judge=recorded&amp;version=1&amp;page=3#cells"
    assert back in client.get(f"{URL}{entry}claims/K-200/").text

    assert codes(client, "compare/") == [*range(100), *range(225, 230)]
    assert codes(client, "compare/", page=2) == list(range(100, 120))
    assert "Alder does better on 120" in read(client, f"{URL}compare/")

    page = read(client, f"{URL}claims/")
    assert "Solved by none: 105 K-120" in page and "K-169 and more, at the start" in page


def test_pages_show_the_largest_groups_and_the_api_has_all(client, pair):
    for path in ("", "plots/", f"entries/{pair[0].slug}/"):
        page = read(client, URL + path)
        assert "the 30 largest groups" in page and "room 29" in page and "room 30" not in page
    answer = client.get(f"/api/v1/benchmarks/pottery/entries/{pair[0].slug}/").json()
    assert len(answer["strata"]["area"]) == 40


@pytest.fixture
def dozen(benchmark, monkeypatch):
    for limit in ("choosing.MOST_OFFERED", "board.MOST_NAMED", "board._MOST_OPTIONS"):
        monkeypatch.setattr(f"leaderboard.views.{limit}", 3)
    monkeypatch.setattr("leaderboard.plots.scatters.MOST_POINTS", 2)
    return [
        make_recorded(
            benchmark, [("c" * n).ljust(18, "m")[run::3] for run in range(3)], model=model
        )
        for n, model in zip(range(12, 0, -1), "ABCDEFGHIJKL", strict=True)
    ]


@pytest.mark.parametrize("path", ["plots/", "claims/", "compare/"])
def test_a_picker_lists_the_best_entries_and_finds_the_others(client, dozen, path):
    def offered(**query):
        page = client.get(URL + path, query).text
        return [n for n, entry in enumerate(dozen) if f'value="{entry.slug}"' in page]

    assert offered() == list(range(8))
    assert offered(find=dozen[10].slug) == [*range(8), 10]
    assert offered(entry=dozen[11].slug, b=dozen[11].slug) == [*range(8), 11]
    assert "No entry matches" in read(client, URL + path, find="nobody")


def test_a_long_board_bounds_its_scatters_filters_and_absent_entries(client, dozen, benchmark):
    *_, time = figures_of(client.get(f"{URL}plots/", {"entry": dozen[5].slug}))
    assert [trace["y"] for trace in time["data"][1:]] == [[66.7, 5.6], [38.9]]
    assert "show 3 of 12 entries" in read(client, f"{URL}plots/", entry=dozen[5].slug)
    assert re.findall(r'<option value="(\w)"', client.get(URL, {"model": "K"}).text) == [*"ABCK"]
    make_recorded(benchmark, ["cccmmm"] * 3, judge="other")
    page = read(client, URL, judge="other")
    assert "12 under recorded" in page and "· C These are the best 3." in page


def test_cells_of_two_judges_are_counted_and_paged_as_a_plain_loop_would(benchmark):
    first, second = (ClaimIndex(boards.first_board(benchmark).claim_set) for _ in range(2))
    del second.ids[1]  # as if the second judge's version lacked this claim
    draw = random.Random(0)
    letters = [
        [["".join(draw.choices("cpmx", k=claims)) for _ in range(runs)] for claims in (6, 5)]
        for runs in (3, 1, 2, 3)
    ]
    plain = []
    for entry, sides in enumerate(letters):
        ours, theirs = (Score(letters=side).outcomes for side in sides)
        for (there, here), run in product(enumerate([0, 2, 3, 4, 5]), range(len(ours))):
            plain.append((entry, here, run + 1, (ours[run][here], theirs[run][there])))
    cells = JudgedTwice(letters, first, second)
    assert cells.totals == {kind: [cell[3] for cell in plain].count(kind) for kind in KINDS}
    found = cells.cells(KINDS[3:], range(4, 25))
    wanted = [cell for cell in plain if cell[3] in KINDS[3:]][4:25]
    assert [tuple(vars(cell).values()) for cell in found] == wanted
    assert cells.cells(KINDS, []) == JudgedTwice([], first, second).cells(KINDS, []) == []
