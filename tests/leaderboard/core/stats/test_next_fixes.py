from leaderboard.core.stats.next_fixes import Result, Rivals, next_fixes, published
from leaderboard.core.stats.scoring import Stratum

WORDS = {"c": "correct", "p": "partial", "m": "missing", "x": "contradicted"}


def result(code, letters, *lacking):
    outcomes = [WORDS[letter] for letter in letters]
    return Result(code, f"Fact {code}", outcomes, letters.count("c") / len(letters), lacking)


def test_each_kind_lists_its_claims_with_the_points_at_stake():
    results = [
        result("A", "cccc"),
        result("B", "cccm"),
        result("C", "cpmm"),
        result("D", "pppx", "the date", "the unit", "the unit"),
        result("E", "mmmm"),
    ]
    strata = {
        "work_area": {"tiny": Stratum(1, 0), "large": Stratum(3, 0.25), "fine": Stratum(1, 1)}
    }
    rivals = Rivals(4, {"A": 4, "B": 4, "D": 2, "E": 3})
    advice = {a["kind"]: a for a in published(next_fixes(results, rivals, strata, Stratum(5, 0.4)))}

    assert {
        kind: (each["points"], [(fix["name"], fix["points"]) for fix in each["first"]])
        for kind, each in advice.items()
    } == {
        "some_runs": (20, [("C", 15), ("B", 5)]),
        "near_misses": (35, [("D", 20), ("C", 15)]),
        "contradictions": (20, [("D", 20)]),
        "rivals": (20, [("E", 20)]),
        "strata": (None, [("work area: large", 45), ("work area: tiny", 20)]),
    }
    assert [fix["text"] for fix in advice["near_misses"]["first"]] == [
        "Missing: the unit",
        "Fact C",
    ]
    assert advice["rivals"]["first"][0]["finding"] == "3 of 4 rivals"


def test_a_long_list_is_cut_but_counted_whole_and_a_perfect_score_has_none():
    results = [result(str(number), "p") for number in range(10)]
    [near] = published(next_fixes(results, Rivals(0, {}), {}, Stratum(10, 0)))
    assert (near["count"], near["points"], len(near["first"])) == (10, 100, 3)
    strata = {"area": {"all": Stratum(1, 1)}}
    assert next_fixes([result("A", "cc")], Rivals(1, {"A": 1}), strata, Stratum(1, 1)) == []
