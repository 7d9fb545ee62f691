import pytest

from judging import claimsets
from judging.models import Book, Job
from leaderboard import boards
from leaderboard.access import Viewer
from portal.hosting import selfcheck, tasks
from tests.support.factories import make_user
from tests.support.hosting import Desk, words_of, work
from tests.support.llm import make_llm_judge

pytestmark = pytest.mark.django_db

CLAIMS = """\
- claim_id: A-1
  claim_text: The kiln thermostat reads 40 degrees low.
  must_include: [The kiln thermostat reads 40 degrees low.]
  must_not_include: [The thermostat is accurate.]
  traps: [The manual says to trust the dial.]
- claim_id: A-2
  claim_text: Glaze batches are weighed in ounces.
  must_include: [Glaze batches are weighed in ounces; the ledger says grams.]
"""


@pytest.fixture
def desk():
    desk = Desk.of_new_benchmark()
    desk.upload({"claims.yaml": CLAIMS})
    return desk


@pytest.fixture
def judged_by_model(provider):
    desk = Desk.of_new_benchmark()
    judge = make_llm_judge(provider, passes=1)
    desk.benchmark.allowed_judges.add(judge)
    desk.submit("manage", first_judge=judge.pk)
    desk.upload({"claims.yaml": CLAIMS})
    return desk, provider


def run_check(desk):
    desk.on_draft("check_draft")
    work()
    return words_of(desk.get("manage_release"))


def test_the_offline_check_runs_by_itself_off_the_request(desk):
    assert not Book.objects.exists()
    assert "Checking: 4 to go" in words_of(desk.get("manage_release"))
    tasks.sweep()
    work()
    page = words_of(desk.get("manage_release"))
    assert "The self-check passed" in page
    assert "A-2 Glaze batches are weighed in ounces; the ledger says grams. It makes 2" in page
    assert Job.objects.count() == 1
    assert not desk.benchmark.entries.exists()


def test_a_claim_that_any_book_would_pass_fails_the_check(desk):
    desk.submit("add_claim", code="B", text="Bread.", points="Let the dough rise overnight.")
    work()
    page = words_of(desk.get("manage_release"))
    assert "B failed: a book that is about something else got correct" in page
    assert "is about something else missing 2 of 3" in page


def test_a_paid_check_waits_behind_its_estimate_and_tries_contradictions(judged_by_model):
    desk, model = judged_by_model
    work()
    assert "Estimated for 6 requests" in words_of(desk.get("manage_release"))
    assert model.stats()["requests"] == 0

    page = run_check(desk)
    assert "states a forbidden point or trap contradicted 2 of 2" in page
    assert "The self-check passed" in page
    assert model.stats()["requests"] == 6


def test_after_an_edit_only_that_claim_is_checked_again(judged_by_model):
    desk, model = judged_by_model
    run_check(desk)
    desk.submit("edit_claim", "A-2", points="Glaze batches are weighed in ounces.")
    assert "The self-check passed" in run_check(desk)
    assert model.stats()["requests"] == 6 + 2


def test_a_lenient_judge_fails_the_check(judged_by_model):
    desk, model = judged_by_model
    model.vote = lambda cell: "correct"
    assert "A-1 failed: a book that states a forbidden point or trap got correct" in run_check(desk)
    assert len(selfcheck.report(desk.draft).failures) == 4


def test_a_probe_that_got_no_answer_can_be_tried_again(judged_by_model):
    desk, model = judged_by_model
    literal = model.vote
    model.vote = lambda cell: "refusal" if cell.code == "A-2" else literal(cell)
    assert "A-2 failed: a book that states the claim got no answer" in run_check(desk)
    model.vote = literal
    assert "The self-check passed" in run_check(desk)


def test_a_paused_check_says_why_and_resumes(judged_by_model):
    desk, model = judged_by_model
    model.failing = "retired"
    assert "Paused." in run_check(desk)
    model.failing = None
    desk.post("resume_draft", Job.objects.get().pk)
    work()
    assert selfcheck.report(desk.draft).has_passed


def test_release_opens_the_benchmark_under_the_judge_chosen_at_set_up(judged_by_model):
    desk, _ = judged_by_model
    run_check(desk)
    digest = desk.draft.digest
    assert desk.on_draft("manage_release").status_code == 302
    assert claimsets.current(desk.benchmark).digest == digest
    assert boards.official_board(desk.benchmark).judge.name == "model"
    assert [board.judge.name for board in boards.released_boards(desk.benchmark)] == [
        "model",
        "offline",
    ]
    assert list(Viewer(make_user()).benchmarks()) == [desk.benchmark]


def test_releasing_without_a_passing_check_is_a_logged_choice(desk):
    assert "The self-check has not passed" in words_of(desk.on_draft("manage_release"))
    assert claimsets.current(desk.benchmark) is None
    desk.on_draft("manage_release", unchecked="on")
    assert claimsets.current(desk.benchmark).version == 1
    assert desk.benchmark.events.get(action="claimset.check_waived").actor == desk.user


def test_only_the_draft_that_was_shown_is_released(desk):
    shown = desk.draft.pk
    desk.post("retire_claim", "A-2")
    response = desk.post("manage_release", draft=shown, unchecked="on")
    assert "The draft has changed since you opened this page" in words_of(response)
    assert claimsets.current(desk.benchmark) is None
