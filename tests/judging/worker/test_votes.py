"""How a language model's answers become votes and verdicts."""

import json
from decimal import Decimal

import pytest

from judging import worker
from judging.models import Attempt, Job, Vote
from leaderboard.access import OPERATOR
from leaderboard.workflow import publish as publishing
from leaderboard.workflow.status import status_of
from tests.support import factories
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.provider_votes import reply_for
from tests.support.servers import wait_until

FILLER = "The studio has a long history.\n" * 300


def cell(job, code):
    return job.verdicts.get(claim__code=code)


def test_an_upload_waits_for_approval_and_is_then_judged_blind(benchmark, provider):
    make_llm_judge(provider, official_for=benchmark, passes=3)
    team, _ = factories.make_team("Quillfeather")
    texts = [book_quoting("K-1", "K-2"), book_quoting("K-1"), book_quoting()]
    entry = factories.make_entry(benchmark, texts, team=team, system_name="Quillbot")
    factories.drain()
    assert (status_of(entry).name, provider.requests) == ("waiting", [])

    publishing.approve(entry, OPERATOR)
    factories.drain()

    status = status_of(entry)
    assert (status.name, status.score.run_recalls) == ("judged", [2 / 6, 1 / 6, 0])
    assert len(provider.requests) == 3 * 6 * 3
    assert "Quill" not in json.dumps([request.body for request in provider.requests])


def test_each_pass_is_a_request_of_its_own_and_keeps_all_that_came_back(open_job, provider):
    job = open_job()
    worker.work(job.pk)

    votes = list(cell(job, "K-1").votes.all())
    assert [vote.pass_number for vote in votes] == [1, 2, 3, 4, 5]
    assert len(provider.requests) == Attempt.objects.filter(outcome="answered").count() == 30
    vote, text = votes[0], job.books.get().text
    assert json.loads(vote.raw_text) == vote.reply
    assert (vote.value, vote.model) == ("correct", "loopback")
    assert vote.cost_usd == Decimal(vote.input_tokens + 5 * vote.output_tokens) / 1_000_000
    assert vote.latency_ms > 0
    [passage] = vote.passages
    assert text[passage["start"] : passage["end"]] == factories.FACTS["K-1"]
    assert not job.verdicts.filter(lacks_quote=True).exists()
    assert not job.verdicts.filter(is_at_odds=True).exists()


@pytest.mark.parametrize(("stops", "requests"), [(False, [5, 5, 5]), (True, [3, 4, 5])])
def test_the_majority_decides_whether_or_not_cells_stop_early(open_job, provider, stops, requests):
    c, p, m = "correct", "partial", "missing"
    script = {"K-1": [c, c, c, m, m], "K-2": [c, m, c, c, m], "K-3": [c, c, p, m, m]}
    provider.vote = lambda asked: script.get(asked.code, [m] * 5)[asked.answered]
    job = open_job(stop_when_decided=stops)
    worker.work(job.pk)

    cells = [cell(job, code) for code in script]
    assert [each.value for each in cells] == [c, c, m]
    assert [each.votes.count() for each in cells] == requests
    assert [each.is_split for each in cells] == [not stops, True, True]
    assert len(provider.requests) == Vote.objects.count()


def test_an_invented_quote_or_an_inconsistent_reply_stands_but_is_marked(open_job, provider):
    def vote(asked):
        reply = reply_for(asked, "correct")
        if asked.code == "K-1":
            reply["points"][0]["quotes"] = ["Words that the book never had."]
        if asked.code == "K-2":
            reply["points"][0]["found"] = False
        return reply

    provider.vote = vote
    job = open_job(passes=1)
    worker.work(job.pk)

    marks = [(c.value, c.lacks_quote, c.is_at_odds) for c in job.verdicts.order_by("claim__code")]
    assert marks[:3] == [
        ("correct", True, False),
        ("correct", False, True),
        ("correct", False, False),
    ]
    assert cell(job, "K-1").votes.get().passages[0]["start"] is None


def test_each_book_and_claim_is_written_to_the_cache_once(open_job, provider):
    provider.latency = 0.02
    job = open_job(FILLER + "One.", FILLER + "Two.", passes=2, concurrency=4)
    worker.work(job.pk)

    assert sum(request.bill.read == 0 for request in provider.requests) == 2
    assert sum(request.bill.written > 0 for request in provider.requests) == 12
    assert 1 < provider.peak_concurrency <= 4


def test_the_next_book_warms_while_this_one_finishes(open_job, provider):
    job = open_job("One.", "Two.", "Three.", passes=2, concurrency=2)
    worker.work(job.pk)

    books = [request.cell.book for request in provider.requests]
    last_of_first = max(index for index, book in enumerate(books) if book == "One.")
    assert books.index("Two.") < last_of_first < books.index("Three.")


def test_working_on_a_finished_job_again_sends_nothing(open_job, provider):
    job = open_job(passes=1)
    worker.work(job.pk)
    worker.work(job.pk)
    assert (Job.objects.get().state, len(provider.requests)) == ("done", 6)


def test_slots_stay_full_from_the_first_answer_to_the_last(open_job, lane):
    """Counts rounds of requests instead of seconds, so the machine's speed does not matter."""
    open_job("One.", "Two.", "Three.", passes=5, concurrency=4)
    rounds = 0
    while lane.step() and lane.is_busy:
        wait_until(lambda: len(lane._returned) == len(lane._out), "the answers", every=0.005)
        rounds += 1
    assert Vote.objects.count() == 90
    assert rounds <= 1.2 * 90 / 4
