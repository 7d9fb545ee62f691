import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from judging import claimsets, jobs, rulings
from judging.core.errors import Conflict, InputError, NotAllowed
from judging.core.verdicts import Outcome
from judging.models import Attempt, Book, Job, Verdict
from leaderboard import boards
from leaderboard.access import OPERATOR, Viewer
from leaderboard.core.export_format.verify import verify
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import release_claims, switch_judge
from leaderboard.workflow.status import status_of
from portal.hosting import claim_edits
from tests.support.factories import (
    book_stating,
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_recorded,
    make_user,
)
from tests.support.hosting import Desk, fix_claim, words_of
from tests.support.llm import book_quoting, make_llm_judge

pytestmark = pytest.mark.django_db
REWIRED = "The kiln thermostat has been accurate since its repair in June."


@pytest.fixture
def paid(provider):
    """A benchmark of one run, whose official judge makes one request a cell."""
    benchmark = make_benchmark(run_count=1, needs_approval=False)
    make_llm_judge(provider, official_for=benchmark, passes=1)
    return benchmark


def fix_the_kiln(benchmark):
    return fix_claim(benchmark, "K-1", text=REWIRED, points=(REWIRED,))


def judge_and_release(draft):
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    release_claims.release(draft, OPERATOR, "K-1 was out of date.")


def solved(board):
    return {score.entry: sum(score.counts) for score in boards.listed_scores(board)}


def rule(entry, code, value, judge="model"):
    cells = Verdict.objects.filter(book__run__entry=entry, claim__code=code, judge__name=judge)
    rulings.append_ruling(cells.latest("pk"), value, "Read again.", reviewer=None, rulings_seen=0)


def test_a_one_claim_erratum_on_three_entries_takes_45_requests_and_verifies(provider, tmp_path):
    benchmark = make_benchmark(needs_approval=False)
    make_llm_judge(provider, official_for=benchmark, passes=5)
    stale, fresh, other = (
        make_published(benchmark, [book_quoting(*codes) + more for _ in range(3)])
        for codes, more in ((["K-1", "K-2"], ""), (["K-2"], REWIRED), (["K-3"], ""))
    )
    rule(other, "K-4", Outcome.CORRECT)
    rule(other, "K-1", Outcome.CORRECT)
    old, before = boards.official_board(benchmark), provider.stats()["requests"]
    desk = Desk(benchmark)

    desk.submit("edit_claim", "K-1", text=REWIRED, points=REWIRED)
    assert "Estimated for 45 requests" in words_of(desk.get("manage_release"))
    drain()
    assert provider.stats()["requests"] == before
    desk.on_draft("judge_draft")
    drain()
    page = words_of(desk.get("manage_release"))
    assert "3 → 1 ▲ up 2 16.7 → 33.3 +16.7" in page
    assert "1 → 3 ▼ down 2 33.3 → 16.7 −16.7" in page
    assert "1 ruling on fixed or retired claims will not carry over" in page
    assert boards.first_board(benchmark) == old

    desk.on_draft("manage_release", erratum="The kiln was *repaired*.", unchecked="on")
    drain()
    assert provider.stats()["requests"] - before == 45
    new = boards.first_board(benchmark)
    assert (new.claim_set.version, new.is_official) == (2, True)
    assert solved(new) == {fresh: 6, other: 4, stale: 3}
    assert solved(old) == {stale: 6, other: 5, fresh: 3}

    call_command("export_board", benchmark.slug, tmp_path / "export")
    findings = verify(tmp_path / "export")
    assert (findings.faults, findings.differences) == ([], [])
    public = client_for(None).get(reverse("versions", args=[benchmark.slug])).text
    assert "<em>repaired</em>" in public and "<ins>has been accurate</ins>" in public


def test_retiring_or_retagging_a_claim_costs_nothing(paid, provider):
    entry = make_published(paid, [book_quoting("K-1", "K-2")])
    before = provider.stats()["requests"]
    claim_edits.retire_claim(paid, OPERATOR, "K-1")
    Desk(paid).submit("edit_claim", "K-2", tags="area: glazing")
    judge_and_release(claimsets.open_draft(paid))
    assert provider.stats()["requests"] == before
    assert boards.score_of(entry, boards.official_board(paid)).mean_recall == 1 / 5


def test_release_needs_a_maintainer_an_erratum_and_every_published_entry(paid):
    make_published(paid, [book_quoting("K-1")])
    draft = fix_the_kiln(paid)
    reviewer = Viewer(make_user(role="reviewer", benchmark=paid))
    for action in (release_claims.release, release_claims.judge_changes):
        with pytest.raises(NotAllowed):
            action(draft, reviewer)
    with pytest.raises(InputError, match="Say what was wrong"):
        release_claims.release(draft, OPERATOR, " ")
    with pytest.raises(Conflict, match="1 published entry has no score on the draft yet"):
        release_claims.release(draft, OPERATOR, "Fixed.")


def test_an_erratum_cannot_give_the_canary_away():
    desk = Desk(make_benchmark(canary="heron-4417-quartz-9082"))
    fix_the_kiln(desk.benchmark)
    refused = desk.on_draft("manage_release", erratum="Heron 4417 quartz 9082", unchecked="on")
    assert "The secret canary appears in this text" in words_of(refused)
    desk.on_draft("manage_release", erratum="The thermostat was repaired.", unchecked="on")
    refused = desk.submit("manage", canary="thermostat was repaired")
    assert "The canary appears in the erratum of version 2" in words_of(refused)


def test_imported_boards_and_entries_without_books_stay_behind_and_block_nothing(benchmark):
    recorded = make_recorded(benchmark, ["cccmmm"] * 3)
    kept, lost = make_published(benchmark), make_published(benchmark)
    Book.objects.filter(pk=lost.books[0].pk).update(taken_down_at=timezone.now())
    draft = fix_the_kiln(benchmark)
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    page = words_of(Desk(benchmark).get("manage_release"))
    assert "Has no books, so it stays on version 1" in page
    assert "stay on their old version: recorded (version 1)" in page

    release_claims.release(draft, OPERATOR, "Fixed.")
    found = {
        (board.judge.name, board.claim_set.version): set(solved(board))
        for board in boards.released_boards(benchmark)
    }
    assert found == {
        ("offline", 2): {kept},
        ("offline", 1): {kept, lost},
        ("recorded", 1): {recorded},
    }


def test_an_entry_published_while_the_draft_is_judged_keeps_up(paid):
    draft = fix_the_kiln(paid)
    release_claims.judge_changes(draft, OPERATOR)
    late = make_published(paid, [book_quoting("K-1", "K-2")])
    drain()
    release_claims.release(draft, OPERATOR, "Fixed.")
    assert solved(boards.official_board(paid)) == {late: 1}


def test_an_entry_published_before_judging_is_approved_spends_nothing_on_the_draft(paid, provider):
    fix_the_kiln(paid)
    make_published(paid, [book_quoting("K-1")])
    drain()
    assert provider.stats()["requests"] == 6


def test_submissions_judged_or_in_flight_move_on_release_and_pay_for_no_cell_twice(paid, provider):
    judged = make_entry(paid, [book_quoting("K-1", "K-2")])
    drain()
    in_flight = make_entry(paid, [book_quoting("K-1", "K-3")])
    release_claims.release(fix_the_kiln(paid), OPERATOR, "Fixed.")
    drain()
    assert provider.stats()["requests"] == 6 + 1 + 6
    for entry in (judged, in_flight):
        publishing.publish(entry, OPERATOR)
    assert solved(boards.official_board(paid)) == {judged: 1, in_flight: 1}


def test_a_submission_that_waits_for_approval_still_waits_after_release(paid, provider):
    paid.needs_approval = True
    paid.save()
    waiting, approved = (make_entry(paid, [book_quoting("K-2")]) for _ in range(2))
    publishing.approve(approved, OPERATOR)
    # As `calibrate` opens one, which is no approval of the submission.
    judge = boards.official_board(paid).judge
    jobs.open_job(claimsets.current(paid), judge, waiting.books, approved=True, is_local=True)
    Job.objects.filter(is_local=True).update(state=Job.State.DONE)
    release_claims.release(fix_the_kiln(paid), OPERATOR, "Fixed.")
    drain()
    for entry in (waiting, approved):
        entry.refresh_from_db()
    assert (status_of(waiting).name, status_of(approved).name) == ("waiting", "judged")
    assert publishing.unfinished_jobs(waiting).get().claim_set.version == 2

    publishing.approve(waiting, OPERATOR)
    drain()
    assert status_of(waiting).score.board.claim_set.version == 2
    assert provider.stats()["requests"] == 12


def test_rulings_and_withdrawals_during_the_draft_reach_the_new_board(paid):
    ruled, gone = (make_published(paid, [book_quoting("K-2")]) for _ in range(2))
    draft = fix_the_kiln(paid)
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    rule(ruled, "K-5", Outcome.CORRECT)
    publishing.reject(gone, OPERATOR)
    release_claims.release(draft, OPERATOR, "Fixed.")
    assert solved(boards.official_board(paid)) == {ruled: 2}


def test_a_cell_that_the_judge_declines_holds_the_release_until_ruled(paid, provider):
    entry = make_published(paid, [book_quoting("K-2")])
    provider.vote = lambda cell: "refusal"
    draft = fix_the_kiln(paid)
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    assert f"K-1 in book {entry.books[0].label}" in words_of(Desk(paid).get("manage_release"))
    assert release_claims.obstacle(draft)
    rule(entry, "K-1", Outcome.MISSING)
    assert release_claims.obstacle(draft) == ""


def test_a_changed_or_discarded_draft_stops_its_spending_and_keeps_its_votes(paid, provider):
    make_published(paid, [book_quoting("K-2")])
    release_claims.judge_changes(fix_claim(paid, "K-3", rubric="Abandoned."), OPERATOR)
    claim_edits.discard(paid, OPERATOR)
    drain()
    assert provider.stats()["requests"] == 6

    release_claims.judge_changes(fix_the_kiln(paid), OPERATOR)
    drain()
    judge_and_release(fix_claim(paid, "K-3", rubric="Stricter."))
    assert provider.stats()["requests"] == Attempt.objects.count() == 6 + 1 + 1
    assert {board.claim_set.version for board in boards.released_boards(paid)} == {1, 2}
    assert not Job.objects.filter(state__in=Job.UNFINISHED).exists()


def test_a_change_of_judge_under_way_goes_on_under_the_new_version(paid, provider):
    entry = make_published(paid, [book_quoting("K-1", "K-2")])
    successor = make_llm_judge(provider, "next", passes=1)
    paid.needs_approval = True
    paid.save()
    switch_judge.make_official(paid, successor, OPERATOR, approved=False)
    judge_and_release(fix_the_kiln(paid))
    assert boards.official_board(paid).judge.name == "model"

    publishing.approve(entry, OPERATOR)
    drain()
    official = boards.official_board(paid)
    assert (official.judge, official.claim_set.version) == (successor, 2)
    assert solved(official) == {entry: 1}


def test_the_board_chosen_to_be_first_stays_first(paid):
    make_published(paid, [book_stating("K-2")])
    preview = next(board for board in boards.released_boards(paid) if board.judge.is_offline)
    switch_judge.show_first(paid, preview, OPERATOR)
    judge_and_release(fix_the_kiln(paid))
    first = boards.first_board(paid)
    assert (first.judge.name, first.claim_set.version) == ("offline", 2)
