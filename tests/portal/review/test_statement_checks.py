import re

from django.urls import reverse

from judging.models.statements import Statement
from leaderboard.precision import checking
from tests.support.factories import client_for, make_user
from tests.support.statement_checks import (
    QUOTE,
    check_url,
    entry_with_an_error,
    post_check,
    turn_on,
    wrong_statement,
)

NEXT = "/b/pottery/labelling/statements/next/"


def given(client, url=NEXT):
    found = re.search(r"/(\d+)/", client.get(url).url)
    return found and Statement.objects.get(pk=found[1])


def test_books_take_turns_reviewers_keep_apart_and_a_skipped_statement_comes_back(
    benchmark, reviewer, maintainer
):
    entry_with_an_error(benchmark)
    entry_with_an_error(benchmark)
    turn_on(benchmark)
    first, second = given(reviewer), given(maintainer)
    assert first != second
    assert given(reviewer) == first

    order, statement = [], given(reviewer, f"{NEXT}?after={first.pk}")
    while statement:
        page = reviewer.get(check_url(statement)).text
        assert "Quillon" not in page
        assert statement.book.label not in page
        order.append(statement.position)
        statement = given(reviewer, post_check(reviewer, statement, "unknown").url)

    assert order == [0, 1, 1, 1, 2, 2, 2, 0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert given(reviewer) == first


def test_supported_and_false_need_a_real_quote_and_an_answer_can_be_corrected(benchmark, reviewer):
    entry = entry_with_an_error(benchmark)
    turn_on(benchmark)
    statement = wrong_statement(entry)
    assert "fees.py" in reviewer.get(check_url(statement)).text
    found = reviewer.get(check_url(statement), {"q": 'thermostat" OR'}).text
    assert ("claim K-1" in found, "fees.py" in found) == (True, False)

    for quote, cause in [
        ("", "quote the sources"),
        ("12", "too short"),
        ("FEE is 15 euros", "not in"),
    ]:
        refused = post_check(reviewer, statement, "false", quote, reason="My words.")
        assert refused.status_code == 400
        assert cause in refused.text
        assert "My words." in refused.text
    assert not statement.labels.exists()

    for value, counts in [("supported", "supported"), ("false", "false"), ("remove", "")]:
        post_check(reviewer, statement, value)
        assert wrong_statement(entry).final_value == counts
    assert statement.labels.first().quotes == [{"quote": QUOTE, "path": "fees.py"}]
    assert [e.detail for e in benchmark.events.filter(action="statement.checked")] == [{}, {}]

    checking.turn_off(benchmark)
    assert post_check(reviewer, statement, "false").status_code == 404


def test_nobody_checks_their_own_teams_books_while_someone_else_can(benchmark, team):
    entry = entry_with_an_error(benchmark, team=team)
    turn_on(benchmark)
    insider = client_for(make_user(team=team, role="reviewer", benchmark=benchmark))
    statement = wrong_statement(entry)
    post_check(insider, statement, "false")
    assert statement.labels.get().on_own_books

    make_user(role="reviewer", benchmark=benchmark)
    assert insider.get(NEXT).url == reverse("statement_checks", args=["pottery"])
    assert post_check(insider, statement, "supported").status_code == 404
