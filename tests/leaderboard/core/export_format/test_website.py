"""New rows join a website's table, which keeps its own fields, spacing and way of ranking."""

import json

import pytest

from leaderboard.core.export_format.in_place.website import UnknownLayout, Website, facts_of
from leaderboard.core.uploads.metadata import Metadata


def facts(name, recall, passed=0.0):
    figures = {"mean_recall": recall, "runs_sorted": [recall] * 3, "pass3": passed, "ci95": [1, 2]}
    metadata = Metadata(system_name=name, environment_mode="local-emulator")
    return facts_of(name, metadata, figures | {"date": "2026-05-06"})


def table(*rows):
    keys = ("system", "mean_recall", "rank")
    return json.dumps({"entries": [dict(zip(keys, row, strict=True)) for row in rows]}).encode()


def added(data, *new):
    website = Website(data)
    for each in new:
        website.add(each)
    return [tuple(row.values()) for row in json.loads(website.content())["entries"]]


def test_only_ranks_change_and_the_new_row_looks_like_the_others():
    text = """\ufeff{"benchmark":"Kilns",  "notes": ["]"],
  "entries": [
    {"system": "Å", "mean_recall": 70.00, "ci95": [ 6, 8 ], "mode": "local", "cost": 3, "rank": 1},
    {"system": "B}", "mean_recall": 50, "ci95": [40,60], "mode": "x", "cost": 4, "rank": 2, "p": 1},
    {"system": "People", "mean_recall": 99, "rank": null}
  ], "updated": 1e3}""".replace("\n", "\r\n")
    website = Website(text.encode())
    assert website.shown_judges({"a": [facts("Å", 20.0)], "b": [facts("Å", 70.0)]}) == ["b"]
    website.add(facts("Ç", 60.0))
    row = '"Ç", "mean_recall": 60.0, "ci95": [ 1, 2 ], "mode": "local", "cost": null, "rank": 2}'
    expected = text.replace('"rank": 2', '"rank": 3')
    assert website.content().decode() == expected.replace(
        '"B}"', f'{row},\r\n    {{"system": "B}}"'
    )
    assert website.unfilled == {"cost"}


@pytest.mark.parametrize(
    ("ranks", "after"),
    [((1, 2, 3), [1, 2, 3, 4, 5]), ((1, 1, 3), [1, 2, 2, 2, 5]), ((1, 1, 2), [1, 2, 2, 2, 3])],
)
def test_ties_are_ranked_as_the_file_ranks_them(ranks, after):
    data = table(*zip("ABC", (70, 70, 50), ranks, strict=True))
    rows = added(data, facts("D", 70.0), facts("E", 80.0))
    assert [(name, rank) for name, _, rank in rows] == list(zip("EABDC", after, strict=True))


def test_rows_keep_their_order_and_a_row_is_never_added_twice():
    data = table(("B", 50, 2), ("A", 70, 1))
    assert added(data, facts("C", 60.0)) == [("B", 50, 3), ("A", 70, 1), ("C", 60, 2)]
    assert added(data, facts("B", 50.0)) == [("B", 50, 2), ("A", 70, 1)]
    assert added(data, facts("B", 90.0)) == [("B", 90, 1), ("A", 70, 2)]


def test_a_judge_is_shown_only_if_a_row_can_be_from_no_other():
    website = Website(table(("A", 70, 1), ("B", 50, 2), ("C", 30, 3)))
    known = {"same": [facts("A", 70.0)], "old": [facts("C", 30.0)], "other": [facts("A", 9.0)]}
    assert website.shown_judges(known | {"new": [facts("A", 70.0), facts("B", 50.0)]}) == [
        "new",
        "old",
    ]


def test_a_table_that_is_not_understood_is_not_guessed_at():
    with pytest.raises(UnknownLayout, match="not ranked by mean_recall"):
        added(table(("B", 50, 1), ("A", 70, 2)), facts("C", 60.0))
    with pytest.raises(UnknownLayout, match="no list"):
        Website(b"[]")
