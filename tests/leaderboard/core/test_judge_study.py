import json
import random

import pytest

from judging.core.agreement import cohens_kappa
from judging.core.errors import InputError
from leaderboard.core.judge_study import figures, mistakes
from leaderboard.core.judge_study.best_choice import best_choice
from leaderboard.core.judge_study.costs_file import read_costs
from leaderboard.core.judge_study.grid import Grid
from leaderboard.core.judge_study.replies_file import Call, read_replies
from leaderboard.core.judge_study.votes_file import read_votes

WORDS = {"c": "correct", "p": "partial", "m": "missing"}


def votes_of(letters):
    """A word for each cell, with a letter for each vote; a dash where there is none."""
    return [tuple(WORDS[vote] for vote in word.strip("-")) for word in letters.split()]


def grid_of(ratings, *judges, claims=None):
    """A letter for each cell."""
    claims = claims or [f"K-{at}" for at in range(len(ratings))]
    return Grid.of(claims, [WORDS[r] for r in ratings], [votes_of(" ".join(j)) for j in judges])


def test_a_difference_is_on_shared_cells_and_matches_a_plain_bootstrap():
    ratings, first, second = "ccccccmmmmmmcm", "cccccmmmmmmc-c", "ccmmcmcmmcmmc-"
    grid = grid_of(ratings, second, first, second, "-" * 14)

    def delta(cells):
        a, b = (
            cohens_kappa((ratings[at] == "c", judge[at] == "c") for at in cells)
            for judge in (first, second)
        )
        return None if None in (a, b) else a - b

    source = random.Random(0)
    drawn = (delta([source.randrange(12) for _ in range(12)]) for _ in range(10_000))
    ordered = sorted(each for each in drawn if each is not None)
    ends = tuple(ordered[at * len(ordered) // 10_000] for at in (250, 9749))

    assert figures.differences(grid, 0) == {
        1: figures.Difference(12, delta(range(12)), ends),
        2: figures.Difference(13, 0, None),
    }


def test_kappa_by_passes_takes_the_first_votes_and_keeps_a_cell_that_ended_early():
    votes = votes_of("mcc cc cmm mm -")
    assert figures.kappa_by_passes(grid_of("ccmmc"), votes) == [0, 0.5, 1]


def test_cross_validation_removes_the_luck_of_picking_but_not_real_skill():
    source = random.Random(1)
    claims = [f"K-{at // 4}" for at in range(120)]
    ratings = "".join(source.choice("cm") * 4 for _ in range(30))
    best, held_out = [], []
    for _ in range(8):
        # Each guesses once for a whole claim, so folds of single cells would not expose it.
        guessing = ["".join(source.choice("cm") * 4 for _ in range(30)) for _ in range(40)]
        found = best_choice(grid_of(ratings, *guessing, claims=claims))
        best.append(found.kappa)
        held_out.append(found.cross_validated)
    assert sum(best) / 8 > 0.3 and abs(sum(held_out) / 8) < 0.15

    few = ratings[:12] + "-" * 108
    found = best_choice(grid_of(ratings, few, *guessing, ratings, claims=claims))
    assert (found.judge, found.cross_validated, found.chosen_share) == (41, 1, 1)
    assert (found.candidates, found.cells) == (41, 120)


@pytest.mark.parametrize(
    "grid", [grid_of(""), grid_of("cm", "cm"), grid_of("cc", "cm", "cc"), grid_of("cm", "c-", "-m")]
)
def test_there_is_no_best_judge_without_a_choice_to_make(grid):
    assert best_choice(grid) is None


def test_disputes_need_nine_judges_in_ten_and_claims_are_ordered_by_wrong_verdicts():
    judges = ["cccm"] * 2 + ["cc-m"] * 6 + ["cp-m", "mp-m"]
    grid = grid_of("pmmc", *judges, claims=["A", "B", "B", "C"])
    assert mistakes.disputed(grid).tolist() == [True, False, False, True]
    assert mistakes.by_claim(grid) == [
        mistakes.ClaimMistakes("C", 1, 10, 0, 10),
        mistakes.ClaimMistakes("B", 2, 12, 10, 0),
        mistakes.ClaimMistakes("A", 1, 10, 9, 0),
    ]


def test_votes_keep_their_names_and_order_however_the_file_was_saved():
    table = (
        "\ufeffOur study\r\n\r\n"
        "Entry;Book;Claim ID;Human Verdict;Model__V2;Model__V2__cost_usd;b;notes;"
        "sampling_judge_votes\r\n"
        "one;book_r1;K-1;Correct;Partial | correct|correct;0,006;n/a;too long;correct\r\n"
        "one;2.0;K-1;;missing;;correct, missing;;correct\r\n"
        "one;3;K-1;missing;;;;;correct\r\n"
    )
    read = read_votes(table.encode(), "votes.csv")
    assert [(c.run, c.rating) for c in read.cells] == [(1, "correct"), (2, "")]
    assert [(c.name, list(c.votes.values()), c.cost_a_vote) for c in read.columns] == [
        ("Model__V2", votes_of("pcc m"), 0.002),
        ("b", votes_of("cm"), None),
    ]
    assert read.ignored == ["notes"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("one,1,K-2,,correct|corect", "line 3: 'corect' under A is not a verdict"),
        ("one,1,K-2,yes,correct", "line 3: 'yes' under human_verdict"),
        ("one,1,K-1,,missing", "Line 2 gives this cell other votes"),
        (",1,K-2,,missing", "has votes but no entry"),
        ("one,first,K-2,,missing", "names no run"),
        ("one,1,K-2,," + "correct|" * 16, "more than 15 votes"),
    ],
)
def test_a_faulty_row_of_votes_is_named(row, cause):
    table = f"entry,book,claim_id,human_verdict,A\none,1,K-1,,correct\n{row}\n"
    with pytest.raises(InputError, match=cause):
        read_votes(table.encode(), "votes.csv")


def test_a_table_of_ratings_is_not_taken_for_votes():
    with pytest.raises(InputError, match="No column has votes"):
        read_votes(b"entry,book,claim_id,human_verdict\none,1,K-1,correct\n", "labels.csv")


def test_a_cost_is_given_for_one_call_or_for_all_and_is_never_guessed():
    head = "configuration;calls;cost_usd;Mean cost per call USD\n"
    table = head + "A;1.000;$2.50;\nB;;;0,004\nC;5;;\n"
    assert read_costs(table.encode(), "costs.csv") == {"A": 0.0025, "B": 0.004, "C": None}
    faults = {
        "A;9;3,442;": "thousands or decimals",
        "A;0;3;": "number of calls",
        "A;;;-1": "amount",
    }
    for row, cause in faults.items():
        with pytest.raises(InputError, match=f"line 2: .*{cause}"):
            read_costs((head + row).encode(), "costs.csv")
    with pytest.raises(InputError, match="Add a column mean_cost_per_call_usd"):
        read_costs(b"configuration,cost_usd\nA,3\n", "costs.csv")


def test_replies_are_read_as_saved_and_a_faulty_line_is_named():
    output = {"passages": [{"quote": " a\u2028b "}], "points": [{"quotes": ["a\u2028b", "None"]}]}
    good = {"configuration": "x", "entry": "e", "book": 2, "claim_id": 7, "verdict": "Correct"}
    good["output"] = output | {"justification": "Größe."}
    lines = [good | {"superseded": True}, good | {"verdict": None}, good | {"pass": 2}]
    text = "\r\n".join(json.dumps(line, ensure_ascii=False) for line in lines) + "\r\n\r\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read_replies(text.encode(encoding), "r.jsonl") == [
            Call(3, "x", ("e", 2, "7"), 2, "correct", ["a\u2028b"], "Größe.")
        ]
    for line, said in (
        ("entry,book", "not valid JSON"),
        ("[1]", "as a JSON object"),
        ('{"entry": "e"}', "configuration: Field required"),
        (json.dumps(good | {"pass": 0}), "pass: "),
        (json.dumps(good | {"book": "A"}), "names no run"),
    ):
        with pytest.raises(InputError, match=f"r.jsonl, line 5: .*{said}"):
            read_replies((text + line).encode(), "r.jsonl")
