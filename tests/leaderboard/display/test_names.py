from datetime import date
from itertools import product

import pytest

from leaderboard.display.names import distinct_names
from leaderboard.display.search import containing
from leaderboard.display.short_names import LINE, short_names, width_of
from leaderboard.models import Entry, Team

LONG = (
    "Retrieval augmented knowledge extraction agent {} with a planner, a long memory and {} tools"
)


def test_a_name_grows_only_by_what_tells_it_apart():
    def entry(slug, system, **fields):
        usual = {"version": "1.8", "model": "Wren", "effort": "high", "date": date(2026, 5, 1)}
        return Entry(slug=slug, system_name=system, **usual | fields)

    entries = [
        entry("a", "Alder"),
        entry("b", "Alder", model="Heron"),
        entry("c", "Birch"),
        entry("d", "Birch", effort="low"),
        entry("e", "Birch", version="2.0"),
        entry("f", "Cedar", model=""),
        entry("g", "CEDAR", model=""),
    ]
    assert distinct_names(entries) == [
        "Alder · Wren",
        "Alder · Heron",
        "Birch · Wren · 1.8 · high effort",
        "Birch · Wren · 1.8 · low effort",
        "Birch · Wren · 2.0",
        "Cedar · f",
        "CEDAR · g",
    ]


@pytest.mark.parametrize(
    "pattern",
    [
        LONG,
        LONG.upper().replace(" ", "-"),
        "企业知识抽取智能体长上下文{}检索增强实验版本带有{}规划器和长期记忆",
    ],
)
def test_a_short_name_keeps_each_part_that_differs(pattern):
    parts = list(product(["alpha", "omega"], ["7", "9"]))
    *names, brief = short_names([*(pattern.format(*each) for each in parts), "Birch"])
    assert brief == "Birch"
    for name, (word, number) in zip(names, parts, strict=True):
        assert word in name and number in name and "…" in name and width_of(name) <= LINE


def test_names_that_differ_in_too_many_places_are_numbered():
    words = [f"longwordno{n:02}" for n in range(9)]
    names = [" ".join([*words[:at], "differenthere", *words[at + 1 :]]) for at in range(9)]
    names += [names[-1], " ".join(words)]
    assert len(set(short_names(names))) == len(names)


def test_a_search_ignores_case_in_every_script(db):
    typed = {
        "Ångström": ["ÅNGSTRÖM", "a\u030angstro\u0308m"],
        "Система": ["сИСТЕМА"],
        "οδος": ["ΟΔΟΣ", "οδοσ"],
        "Straße": ["STRASSE", "STRAẞE"],
        "Grosse": ["große"],
        "İzmir": ["izmir", "İZMİR"],
        "Işık": ["IŞIK", "ışık"],
        "ǅungla": ["ǆUNGLA"],
        "Հայաստան": ["ՀԱՅԱՍՏԱՆ"],
        "知识 (é.*)": ["知识", "(É.*)", ".*"],
    }
    Team.objects.bulk_create(Team(name=name) for name in typed)
    for name, spellings in typed.items():
        for words in spellings:
            assert [team.name for team in Team.objects.filter(containing("name", words))] == [name]
