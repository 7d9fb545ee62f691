import pytest
from django.urls import reverse
from django.utils import timezone

from judging.statements import labels
from leaderboard.access import OPERATOR
from leaderboard.models import Entry
from leaderboard.precision import checking
from portal.hosting.deletion import delete_benchmark
from portal.review import appeals, reasons, takedown
from portal.review.models import Appeal
from portal.review.queue import Reason
from portal.submissions.models import Notice
from tests.support.statement_checks import (
    entry_with_an_error,
    post_check,
    post_ruling,
    turn_on,
    wrong_statement,
)


@pytest.fixture
def entry(benchmark, team, reviewer):
    entry = entry_with_an_error(benchmark, team=team)
    turn_on(benchmark)
    post_check(reviewer, wrong_statement(entry), "false")
    return entry


def appeal(client, entry, run=1, **fields):
    url = f"{reverse('appeal', args=[entry.pk])}?statement={wrong_statement(entry, run).pk}"
    return client.post(url, {"argument": "Quillon saw 15 on an invoice."} | fields)


def panel(client, entry):
    page = client.get(reverse("submission", args=[entry.pk])).text
    return page.partition('id="appeals"')[2].partition("</section>")[0]


def test_an_appeal_is_queued_and_answered_without_giving_the_sources_away(entry, member, reviewer):
    statement = wrong_statement(entry)
    url = reverse("review_statement", args=[statement.pk])
    assert f"?statement={statement.pk}" in member.get(reverse("appeal", args=[entry.pk])).text
    assert appeal(member, entry, run=2).status_code == 404  # it is not false
    assert appeal(member, entry).status_code == 302
    assert appeal(member, entry).status_code == 400
    assert appeal(member, entry, corrects=1).status_code == 302
    assert appeals.appeals_left(entry) == 4
    for route in ("queue", "dashboard"):
        page = reviewer.get(reverse(route, args=["pottery"]))
        assert url in page.text and dict(page.context["reasons"])[Reason.APPEAL] == 1
    assert [row.appeals for row in page.context["to_review"]] == [1]
    assert "[masked] saw 15" in reviewer.get(url).text

    assert "just appealed" in post_ruling(reviewer, statement, "false").text
    stale = post_ruling(reviewer, statement, "false", appeal_seen=True, appeal_version=1)
    assert "just corrected" in stale.text
    post_ruling(reviewer, statement, "false", "The secret fee is 12.", appeal_seen=True)
    shown = panel(member, entry)
    assert "not accepted" in shown
    assert [word for word in ("secret", "COURIER_FEE", "fees.py") if word in shown] == []
    assert Notice.objects.filter(body="The appeal was not accepted.").exists()
    told = member.get(f"/api/v1/submissions/{entry.pk}/").text + str(list(Notice.objects.values()))
    assert str(entry.pk) in told and "secret fee" not in told and "COURIER_FEE" not in told

    assert "just ruled" in post_ruling(reviewer, statement, "unknown", rulings_seen=0).text
    assert "needs a reason" in post_ruling(reviewer, statement, "unknown", "").text
    post_ruling(reviewer, statement, "unknown", "Another fee.", shares_reason=True)
    assert "Another fee." in panel(member, entry)
    assert Appeal.objects.get().is_upheld
    assert wrong_statement(entry).final_value == "unknown"
    assert "statement.ruled" in reviewer.get(f"/b/pottery/review/log/?submission={entry.pk}").text

    secret, shared = reasons.typed_reasons(entry)[-2:]
    assert [each.uses[0].is_shown_to_team for each in (secret, shared)] == [False, True]
    reasons.redact(entry, shared.keys[0], OPERATOR, "It says too much.")
    assert Notice.objects.filter(body="The decision stands.").exists()
    assert "[redacted]" in panel(member, entry)
    assert not entry.benchmark.events.filter(reason="Another fee.").exists()

    post_ruling(reviewer, statement, "remove", "I misread it.")
    assert (wrong_statement(entry).final_value, Appeal.objects.open().count()) == ("false", 1)


def test_an_appeal_closes_with_its_setup_or_its_book_and_a_sealed_benchmark_has_none(entry, member):
    benchmark = entry.benchmark
    appeal(member, entry)
    checking.turn_off(benchmark)
    assert (Appeal.objects.open().count(), appeals.appeals_left(entry)) == (0, 5)
    assert "does not count" in panel(member, entry)
    turn_on(benchmark)
    assert (Appeal.objects.open().count(), appeals.appeals_left(entry)) == (1, 4)

    benchmark.visibility = "sealed"
    benchmark.save(update_fields=["visibility"])
    assert appeal(member, entry, corrects=1).status_code == 409
    assert panel(member, entry) == ""

    takedown.take_down(entry, entry.books[0], OPERATOR, "Asked for.")
    closed = Appeal.objects.get()
    assert (closed.argument, closed.passage, Appeal.objects.open().count()) == ("", "", 0)


def test_a_ruling_is_marked_as_one_on_a_cell_is_but_reveals_no_blind_team(entry, member, reviewer):
    statement = wrong_statement(entry)
    labels.add(statement, "false", is_ruling=True, on_own_books=True, after_unsealing=True)
    of_staff = (
        reverse("review_statement", args=[statement.pk]),
        reverse("review_submission", args=[entry.pk]),
    )

    def marks(client, url):
        page = client.get(url).text
        return page.count("on the reviewer’s own books"), page.count("after the submitter was")

    assert marks(member, reverse("submission", args=[entry.pk])) == (2, 2)
    assert [marks(reviewer, url) for url in of_staff] == [(0, 1), (0, 2)]
    Entry.objects.update(unsealed_at=timezone.now())
    assert [marks(reviewer, url) for url in of_staff] == [(1, 1), (2, 2)]


def test_a_benchmark_with_an_answered_appeal_can_be_deleted(entry, member, reviewer):
    appeal(member, entry)
    post_ruling(reviewer, wrong_statement(entry), "unknown", appeal_seen=True)
    assert Appeal.objects.get().is_upheld
    Entry.objects.update(by_maintainers=True)
    delete_benchmark(entry.benchmark, OPERATOR)
    assert not Appeal.objects.exists()
