from judging.core.errors import InputError, Problem, summarised


def test_a_repeated_mistake_gets_a_count_and_its_first_places():
    many = [Problem(f"'x{n}' is no score.", "a.csv", f"line {n}") for n in range(2, 302)]
    error = InputError([*many[:9], Problem("It is empty.", "b.csv"), *many[9:]])
    assert str(error).splitlines() == [
        "a.csv, line 2: 'x2' is no score. This happens 300 times: "
        "here; line 3; line 4; line 5; line 6; and 295 more.",
        "b.csv: It is empty.",
    ]
    assert len(error.problems) == 301


def test_a_few_problems_are_all_shown_in_order():
    few = [Problem(cause, "a.csv", f"line {n}") for n, cause in enumerate("ABABA")]
    assert summarised(few) == few


def test_the_list_has_an_end():
    shown = summarised(Problem("x" * n) for n in range(1, 131))
    assert (len(shown), shown[-1].cause[:12]) == (101, "And 30 more.")
