import threading

import pytest
from django.db import connection
from django.urls import reverse

from judging.core.errors import Conflict, InputError
from judging.core.verdicts import Outcome
from judging.models import Ruling, Verdict
from leaderboard.access import OPERATOR, Viewer
from leaderboard.workflow import publish as publishing
from leaderboard.workflow.status import status_of
from portal.review import ruling
from portal.review.queue import Filters, queued
from tests.support.factories import (
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_recorded,
    make_user,
)
from tests.support.llm import make_llm_judge
from tests.support.reviewing import cell_of, cell_url, post_appeal, post_ruling


def test_a_ruling_updates_the_scores_at_once_and_leaves_the_judges_alone(entry, reviewer):
    post_ruling(reviewer, cell_of(entry, "K-6"), "correct", "Stated in other words.")
    post_ruling(reviewer, cell_of(entry, "K-1", 2), "partial")
    post_ruling(reviewer, cell_of(entry, "K-2", 2), "missing")
    reviewed, judged = entry.scores.get(basis="reviewed"), entry.scores.get(basis="judge")
    assert reviewed.run_recalls == [5 / 6, 2 / 6, 4 / 6]
    assert (reviewed.raised, reviewed.lowered) == (1, 2)
    assert judged.run_recalls == [4 / 6] * 3
    assert list(Ruling.objects.order_by("pk").values_list("reason", flat=True)) == [
        "Stated in other words.",
        "The book states only part of the claim.",
        "The book does not state the claim.",
    ]


def test_ruling_moves_through_the_filtered_queue_and_then_returns_to_it(benchmark, entry, reviewer):
    query = "?reason=sample"
    ids = [item.verdict_id for item in queued(benchmark, OPERATOR, Filters(reason="sample"))]
    cells = [Verdict.objects.get(pk=pk) for pk in [*ids[2:], *ids[:2]]]
    targets = [post_ruling(reviewer, cell, "correct", query=query).url for cell in cells]
    assert targets == [
        *(cell_url(cells[n + 1], f"{query}&after={cells[n].pk}") for n in range(4)),
        reverse("queue", args=[benchmark.slug]) + query,
    ]


def test_rulings_are_appended_with_a_reason_and_never_edited(entry, reviewer):
    cell = cell_of(entry, "K-1")
    with pytest.raises(InputError, match="needs a reason"):
        ruling.rule(cell, OPERATOR, Outcome.MISSING, " \n", rulings_seen=0)
    post_ruling(reviewer, cell, "missing")
    assert "in your own words" in post_ruling(reviewer, cell, "correct").text
    post_ruling(reviewer, cell, "correct", "I had missed the second paragraph.")
    assert [(r.sequence, r.value) for r in cell.rulings.all()] == [(1, "missing"), (2, "correct")]
    with pytest.raises(TypeError, match="never changes"):
        cell.rulings.first().save()


@pytest.mark.parametrize(
    "fault", [{"value": "great"}, {"rulings_seen": "x"}, {"reason": "a\0b"}, {"reason": "a" * 2001}]
)
def test_a_malformed_ruling_is_refused(entry, reviewer, fault):
    response = post_ruling(reviewer, cell_of(entry, "K-1"), **({"value": "missing"} | fault))
    assert (response.status_code, Ruling.objects.count()) == (400, 0)


def test_a_late_reviewer_is_shown_the_other_ruling_and_keeps_their_text(
    entry, reviewer, maintainer
):
    cell = cell_of(entry, "K-1")
    post_ruling(maintainer, cell, "partial", "The figure is absent.")
    late = post_ruling(reviewer, cell, "missing", "My <own> reason.", rulings_seen=0)
    assert late.status_code == 409
    assert "The figure is absent." in late.text and "My &lt;own&gt; reason." in late.text
    assert 'name="rulings_seen" value="1"' in late.text
    assert cell_of(entry, "K-1").final_value == "partial"


@pytest.mark.django_db(transaction=True)
def test_of_simultaneous_rulings_exactly_one_stands():
    entry = make_entry(make_benchmark())
    drain()
    start, outcomes = threading.Barrier(4), []

    def rule(value):
        cell = cell_of(entry, "K-1")
        start.wait()
        try:
            outcomes.append(ruling.rule(cell, OPERATOR, value, "Read it.", rulings_seen=0).value)
        except Conflict:
            outcomes.append(None)
        finally:
            connection.close()

    threads = [threading.Thread(target=rule, args=[value]) for value in Outcome]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert outcomes.count(None) == 3
    assert [value for value in outcomes if value] == [cell_of(entry, "K-1").ruled_value]


def test_an_appeal_is_never_answered_unread(entry, reviewer, member):
    cell = cell_of(entry, "K-6")
    post_appeal(member, entry, cell)
    response = post_ruling(reviewer, cell, "missing")
    assert (response.status_code, Ruling.objects.count()) == (409, 0)
    assert "It is there in other words." in response.text


def test_nobody_rules_on_their_own_books_while_someone_else_can(benchmark, entry, team):
    insider = client_for(make_user(team=team, role="maintainer"))
    other = make_user(role="reviewer", benchmark=benchmark)
    cell = cell_of(entry, "K-6")
    assert 'id="ruling"' not in insider.get(cell_url(cell)).text
    assert post_ruling(insider, cell, "correct").status_code == 403

    other.is_active = False
    other.save()
    make_user(team=team, role="reviewer", benchmark=benchmark)
    make_user(role="reviewer", benchmark=make_benchmark("elsewhere"))
    make_user(role="member", benchmark=benchmark)
    assert post_ruling(insider, cell, "correct").status_code == 302
    assert (cell.rulings.get().on_own_books, cell.rulings.get().after_unsealing) == (True, False)


def test_an_uploader_who_left_the_team_still_counts_as_one_of_it(benchmark, entry):
    entry.uploader = make_user(role="reviewer", benchmark=benchmark)
    entry.save()
    uploader = client_for(entry.uploader)
    post_ruling(uploader, cell_of(entry, "K-5"), "correct")
    assert Ruling.objects.get().on_own_books
    make_user(role="maintainer")
    assert post_ruling(uploader, cell_of(entry, "K-6"), "correct").status_code == 403


def test_rulings_after_unsealing_and_on_own_books_are_marked_in_public(
    benchmark, entry, team, client
):
    insider = client_for(make_user(team=team, role="reviewer", benchmark=benchmark))
    post_ruling(insider, cell_of(entry, "K-5"), "partial")
    reviewer = client_for(make_user(role="reviewer", benchmark=benchmark))
    assert "own books" not in reviewer.get(cell_url(cell_of(entry, "K-5"))).text
    publishing.unseal(entry, OPERATOR, "To check a licence.")
    post_ruling(reviewer, cell_of(entry, "K-6"), "correct")
    publishing.publish(entry, OPERATOR)
    marks = Ruling.objects.order_by("pk").values_list("on_own_books", "after_unsealing")
    assert list(marks) == [(True, False), (False, True)]
    page = client.get(reverse("entry", args=[benchmark.slug, entry.slug])).text
    assert "after the submitter was revealed" in page and "own books" in page


def test_only_this_benchmarks_staff_open_or_rule_on_a_cell(entry, member, outsider, client):
    cell = cell_of(entry, "K-6")
    elsewhere = client_for(make_user(role="maintainer", benchmark=make_benchmark("elsewhere")))
    for who, status in [(client, 302), (member, 403), (outsider, 404), (elsewhere, 404)]:
        assert who.get(cell_url(cell)).status_code == status
        assert post_ruling(who, cell, "correct").status_code == status
    assert not Ruling.objects.exists()


def test_an_impossible_cell_number_is_not_found(reviewer):
    assert reviewer.get(reverse("review_cell", args=[10**30])).status_code == 404


def test_unfinished_and_retired_cells_take_no_ruling(benchmark, entry, reviewer, team):
    pending = cell_of(make_entry(benchmark), "K-1")
    assert "has not finished" in post_ruling(reviewer, pending, "correct").text
    publishing.withdraw(entry, Viewer(make_user(team=team)))
    assert post_ruling(reviewer, cell_of(entry, "K-1"), "correct").status_code == 409
    assert not Ruling.objects.exists()


def test_ruling_on_the_last_unanswered_cell_completes_the_score(db, provider):
    benchmark = make_benchmark(needs_approval=False, run_count=1)
    provider.vote = lambda cell: "refusal" if cell.code == "K-3" else "missing"
    make_llm_judge(provider, official_for=benchmark, passes=1)
    entry = make_entry(benchmark)
    drain()
    entry.refresh_from_db()
    assert status_of(entry).name == "paused"
    staff = client_for(make_user(role="maintainer"))
    cell = cell_of(entry, "K-3", judge="model")
    assert "Confirm" not in staff.get(cell_url(cell)).text
    post_ruling(staff, cell, "correct")
    assert (status_of(entry).name, status_of(entry).score.mean_recall) == ("judged", 1 / 6)


def test_the_screen_of_an_imported_cell_says_that_its_book_is_absent(benchmark, reviewer):
    entry = make_recorded(benchmark, ["cccmmm"] * 3)
    assert (
        "not stored on this site"
        in reviewer.get(cell_url(cell_of(entry, "K-1", judge="recorded"))).text
    )
