"""Another model starts to answer under a judge's model name."""

import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from judging import answering_models, claimsets, jobs, judge_trials, worker
from judging.models import AnsweringModel, Attempt, AuditEvent, Job, Judge, Vote
from judging.scratch_books import scratch_book
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.verify import verify
from leaderboard.importing import import_benchmark
from leaderboard.workflow import publish
from leaderboard.workflow.status import status_of
from portal.submissions.models import Notice
from tests.support import factories
from tests.support.factories import client_for, make_user
from tests.support.llm import book_quoting, make_llm_judge

NOTE = "We compared <b>both</b> models on the rated cells."


@pytest.fixture
def judge(benchmark, provider):
    benchmark.needs_approval, benchmark.run_count = False, 1
    benchmark.save()
    return make_llm_judge(provider, official_for=benchmark, passes=1)


def judged(benchmark, judge, *, is_local=False, book=None):
    books = [book or scratch_book(benchmark, book_quoting())]
    current = claimsets.current(benchmark)
    job = jobs.open_job(current, judge, books, approved=True, is_local=is_local)
    worker.work(job.pk)
    job.refresh_from_db()
    return job


def test_it_pauses_until_a_maintainer_accepts_with_a_note_that_stays_public(
    benchmark, judge, provider, tmp_path
):
    maintainer = make_user(role="maintainer", benchmark=benchmark)
    client, url = client_for(maintainer), reverse("new_models", args=[benchmark.slug])
    factories.make_published(benchmark)
    provider.answering_model = "newcomer"
    entry = factories.make_entry(benchmark)
    factories.drain()

    assert status_of(entry).name == "paused"
    assert not Vote.objects.filter(model="newcomer").exists()
    assert Attempt.objects.last().cost_usd > 0
    notice = Notice.objects.get(user=maintainer, title__contains="paused")
    assert "newcomer in place of loopback" in notice.body
    dashboard = client.get(notice.path).text
    assert "newcomer in place of loopback" in dashboard and url in dashboard

    chosen = {"model": AnsweringModel.objects.get(name="newcomer").pk}
    assert client.post(url, chosen | {"reason": " "}).status_code == 400
    assert client.post(url, {"model": "9" * 5000, "reason": NOTE}).status_code == 404
    for note in ("A slip.", NOTE):
        assert client.post(url, chosen | {"reason": note}).status_code == 302
    factories.drain()
    publish.publish(entry, OPERATOR)
    assert Vote.objects.filter(model="newcomer").count() == 6
    assert AuditEvent.objects.filter(action="job.paused").count() == 1

    def public_page(slug, name):
        return client_for(None).get(reverse("judge", args=[slug, name])).text

    shown = ("<code>loopback</code>", "<code>newcomer</code>", "compared &lt;b&gt;both")
    assert all(words in public_page(benchmark.slug, judge.name) for words in shown)
    site_page = client_for(make_user(role="maintainer")).get(reverse("site_judge", args=[judge.pk]))
    assert all(words in site_page.text for words in shown)

    call_command("export_board", benchmark.slug, tmp_path / "out", stdout=io.StringIO())
    record = json.loads((tmp_path / f"out/submissions/{entry.slug}/judge_record.json").read_text())
    notes = [(each["model"], each["note"]) for each in record["judge"]["answering_models"]]
    assert notes == [("loopback", ""), ("newcomer", NOTE)]
    assert set(record["books"]["book_r1"]["pass1"]["models"].values()) == {"newcomer"}
    findings = verify(tmp_path / "out")
    assert findings.faults + findings.differences == []

    client.post(url, chosen | {"stop": ""})
    assert judged(benchmark, judge).pause_kind == "new_model"

    Judge.objects.filter(pk=judge.pk).update(name="renamed")  # as on another site
    import_benchmark(tmp_path / "out", "copy")
    assert all(words in public_page("copy", "model") for words in shown)
    assert Vote.objects.filter(model="newcomer").count() == 12


def test_each_benchmark_decides_for_itself_and_the_trial_sets_the_first_model(
    benchmark, judge, provider
):
    judge_trials.keep(judge, judge_trials.ask_once(judge))
    provider.answering_model = "newcomer"
    judge_trials.keep(judge, judge_trials.ask_once(judge))
    assert "newcomer in place of loopback" in judge.trials.last().report

    other = factories.make_benchmark("weaving")
    ours, theirs = judged(benchmark, judge), judged(other, judge)
    url = reverse("new_models", args=[other.slug])
    model = AnsweringModel.objects.get(benchmark=benchmark)
    neighbour = client_for(make_user(role="maintainer", benchmark=other))
    assert neighbour.post(url, {"model": model.pk, "reason": NOTE}).status_code == 404

    answering_models.accept(model, NOTE, actor=None)
    states = dict(Job.objects.values_list("pk", "state"))
    assert (states[ours.pk], states[theirs.pk]) == ("running", "paused")


def test_a_new_judge_is_the_other_way_out(benchmark, judge, provider):
    judged(benchmark, judge)
    provider.answering_model = "newcomer"
    entry = factories.make_entry(benchmark)
    factories.drain()
    make_llm_judge(provider, "next", official_for=benchmark, passes=1)
    factories.drain()
    entry.refresh_from_db()
    status = status_of(entry)
    assert (status.name, status.reason, status.board.judge.name) == ("judged", "", "next")
    assert not Job.objects.filter(state="paused").exists()


def test_a_judge_that_voted_before_first_models_were_stored(benchmark, judge, provider):
    judged(benchmark, judge)
    AnsweringModel.objects.all().delete()
    provider.answering_model = "newcomer"
    assert judged(benchmark, judge).pause_kind == "new_model"

    AnsweringModel.objects.all().delete()
    answering_models.fill_in_earlier_judges()
    assert AnsweringModel.objects.get().name == "loopback"


def test_score_warns_but_a_command_that_judges_an_entry_stops(benchmark, judge, provider, tmp_path):
    def score():
        (tmp_path / "book.md").write_text(book_quoting("K-1"))
        out, err = io.StringIO(), io.StringIO()
        options = ["--benchmark", benchmark.slug, "--judge", judge.name, "--yes", "--json"]
        call_command("score", *options, str(tmp_path / "book.md"), stdout=out, stderr=err)
        assert json.loads(out.getvalue())["mean_recall"] == 16.7
        return err.getvalue()

    assert "Another model" not in score()
    provider.answering_model = "newcomer"
    assert "newcomer in place of loopback" in score()

    book = factories.make_entry(benchmark).books[0]
    Job.objects.filter(is_local=False).update(state="cancelled")
    assert judged(benchmark, judge, is_local=True, book=book).pause_kind == "new_model"
    maintainer = client_for(make_user(role="maintainer", benchmark=benchmark))
    page = maintainer.get(reverse("manage_boards", args=[benchmark.slug]))
    assert reverse("new_models", args=[benchmark.slug]) in page.text
