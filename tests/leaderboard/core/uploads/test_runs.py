from itertools import permutations

import pytest

from judging.core.errors import InputError
from leaderboard.core.uploads.runs import Role, assign_runs, choose_books, role_of


@pytest.mark.parametrize(
    "names",
    [
        ["book_r1.md", "book_r2.markdown", "book_r3.txt"],
        ["Book_R1.MD", "run 2.md", "book (3).md"],
        ["z-4.5_run-01_2026.md", "y-4.5_run-02_2026.md", "x-4.5_run-03_2026.md"],
        ["run1/book.md", "run2/book.md", "run3/book.md"],
        ["run1/book_r1.md", "run2/book_r1.md", "run3/book_r1.md"],
        ["1/z.md", "2/y.md", "3/x.md"],
        ["1_z_v7.md", "2_y_v7.md", "3_x_v7.md"],
        ["model-r1_1.md", "model-r1_2.md", "model-r1_3.md"],
    ],
)
def test_numbered_names_give_the_runs_in_any_order(names):
    for order in permutations(names):
        assert assign_runs(choose_books(order), 3) == (names, [])


@pytest.mark.parametrize(
    "names",
    [
        ["book.md", "book (1).md", "book (2).md"],
        ["alpha.md", "Beta.md", "gamma.md"],
        ["run0.md", "run1.md", "run2.md"],
        ["book_r2.md", "book_r9.md", "book_r10.md"],
    ],
)
def test_other_names_are_put_in_order_with_a_warning(names):
    for order in permutations(names):
        ordered, [warning] = assign_runs(choose_books(order), 3)
        assert ordered == names
        assert f"{names[2]} is run 3" in warning


@pytest.mark.parametrize("count", [1, 2, 12])
def test_any_run_count(count):
    names = [f"book_r{run}.md" for run in range(1, count + 1)]
    assert assign_runs(sorted(names), count) == (names, [])


def test_two_books_cannot_claim_one_run():
    with pytest.raises(InputError, match="both named as run 1"):
        assign_runs(["book_r1.md", "book_r1.txt", "book_r2.md"], 3)


def test_side_files_are_not_chosen_beside_named_books():
    books = ["book_r1.md", "book_r2.md"]
    assert choose_books([*books, "summary.md", "run1_summary.md"]) == books


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("book_custom_prompt_r1.md", Role.BOOK),
        ("README.md", Role.ABOUT),
        ("Metadata.YML", Role.METADATA),
        ("system_prompt.txt", Role.PROMPT),
        ("AGENTS.md", Role.PROMPT),
        ("trajectories/run1/book.md", Role.TRAJECTORY),
        ("run1/session.jsonl", Role.TRAJECTORY),
        ("verified_entry_x.json", Role.RESULT),
        ("book_r1.PDF", Role.DOCUMENT),
        ("chart.png", Role.OTHER),
    ],
)
def test_roles(path, role):
    assert role_of(path) is role
