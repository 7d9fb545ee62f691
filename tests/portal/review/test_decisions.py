from decimal import Decimal

import pytest
from django.urls import reverse

from judging import storage
from judging.models import AuditEvent, Benchmark, Job
from leaderboard import entries
from leaderboard.models import Attachment, Entry
from portal.ops.models import Heartbeat
from portal.ops.monitoring import heartbeat
from tests.support.factories import client_for, drain, make_benchmark, make_entry, make_user
from tests.support.llm import book_quoting, make_llm_judge

ACTIONS = ["review_close", "review_unseal", "review_publish", "review_reject", "review_take_down"]


def page_of(client, entry):
    return client.get(reverse("review_submission", args=[entry.pk])).text


def act(client, route, entry, *args, **data):
    return client.post(reverse(route, args=[entry.pk, *args]), data)


def dashboard(client, benchmark):
    return client.get(reverse("dashboard", args=[benchmark.slug]))


def test_closing_review_shows_the_name_to_be_checked_before_publishing(
    benchmark, entry, maintainer
):
    def waiting():
        context = dashboard(maintainer, benchmark).context
        return [[row.entry for row in context[stage]] for stage in ("to_review", "to_publish")]

    assert waiting() == [[entry], []]
    assert "Quillon" not in page_of(maintainer, entry)
    act(maintainer, "review_close", entry)
    assert waiting() == [[], [entry]]
    assert "Quillon" in (page := page_of(maintainer, entry)) and "Heronry" in page
    act(maintainer, "review_publish", entry)
    assert waiting() == [[], []]
    assert Entry.objects.get().is_published


def test_unsealing_early_needs_a_reason_and_logs_it(benchmark, entry, maintainer, reviewer):
    assert act(maintainer, "review_unseal", entry, reason=" ").status_code == 400
    assert "Quillon" not in page_of(reviewer, entry)
    act(maintainer, "review_unseal", entry, reason="The team reported a leaked key.")
    assert "Quillon" in page_of(reviewer, entry)
    line = reviewer.get(reverse("audit", args=[benchmark.slug])).context["lines"][0]
    assert (line.action, line.actor, line.reason) == (
        "entry.unsealed",
        "maintainer@example.org",
        "The team reported a leaked key.",
    )


def test_a_rejection_tells_the_team_why_and_unseals_nothing(entry, maintainer, member):
    assert act(maintainer, "review_reject", entry).status_code == 400
    act(maintainer, "review_reject", entry, reason="These books describe another company.")
    assert "another company" in member.get(reverse("submission", args=[entry.pk])).text
    assert act(maintainer, "review_close", entry).status_code == 409
    assert "Quillon" not in page_of(maintainer, entry)


def test_only_maintainers_decide(entry, client, member, outsider, reviewer):
    logged = AuditEvent.objects.count()
    data = {"reason": "Because.", "file": f"book-{entry.books[0].pk}"}
    for who, status in [(client, 302), (outsider, 404), (member, 403), (reviewer, 403)]:
        assert {act(who, route, entry, **data).status_code for route in ACTIONS} == {status}
    assert AuditEvent.objects.count() == logged
    assert "csrfmiddlewaretoken" not in page_of(reviewer, entry)


def test_a_flag_shows_its_passages_and_holds_publication_until_cleared(
    benchmark, maintainer, reviewer
):
    Benchmark.objects.update(run_count=1)
    benchmark.refresh_from_db()
    entry = make_entry(benchmark, [book_quoting("K-1", "K-2", "K-3", "K-4")])
    drain()
    flag = entry.flags.get()
    page = page_of(maintainer, entry)
    assert "This blocks publication" in page and "<mark>The kiln thermostat reads" in page
    assert flag.detail not in page_of(reviewer, entry)
    assert "gold_wording" not in reviewer.get(reverse("audit", args=[benchmark.slug])).text
    assert "blocked by a flag" in dashboard(maintainer, benchmark).text
    assert act(maintainer, "review_publish", entry).status_code == 409
    assert act(reviewer, "review_clear_flag", entry, flag.pk, reason="Fine.").status_code == 403
    assert act(maintainer, "review_clear_flag", entry, flag.pk).status_code == 400
    act(maintainer, "review_clear_flag", entry, flag.pk, reason="The brief quotes these.")
    assert act(maintainer, "review_publish", entry).status_code == 302


def test_an_attachment_downloads_only_for_maintainers_after_unsealing(entry, maintainer, reviewer):
    with storage.atomic_with_files():
        log = entries.add_attachment(entry, Attachment.Kind.TRAJECTORY, 'logs/a"b.html', b"<p>")
    url = reverse("review_file", args=[entry.pk, log.pk])
    assert maintainer.get(url).status_code == 403
    act(maintainer, "review_close", entry)
    assert reviewer.get(url).status_code == 403
    Attachment.objects.update(holds_canary=False)
    response = maintainer.get(url)
    assert response.getvalue() == b"<p>"
    assert response["Content-Disposition"] == 'attachment; filename="a\\"b.html"'
    Attachment.objects.update(holds_canary=True)
    assert maintainer.get(url).status_code == 404


def test_the_list_of_submissions_finds_names_only_once_unsealed(benchmark, entry, maintainer):
    def found(words):
        url = reverse("review_submissions", args=[benchmark.slug])
        return list(maintainer.get(url, {"q": words}).context["page"])

    assert found(entry.reference) == found(entry.books[1].label) == [entry]
    assert found("quill") == []
    act(maintainer, "review_close", entry)
    assert found("quill") == [entry]


@pytest.fixture
def paid(benchmark, provider):
    """Two submissions' jobs, waiting for approval."""
    judge = make_llm_judge(provider, official_for=benchmark, passes=1)
    make_entry(benchmark), make_entry(benchmark)
    drain()
    return list(judge.jobs.order_by("pk"))


def move(client, route, benchmark, jobs, **data):
    ids = " ".join(str(job.pk) for job in jobs)
    return client.post(reverse(route, args=[benchmark.slug]), {"jobs": ids, **data})


def states(jobs):
    return [Job.objects.get(pk=job.pk).state for job in jobs]


def test_approval_shows_an_estimate_and_covers_only_the_jobs_shown(
    benchmark, paid, maintainer, reviewer
):
    page = dashboard(maintainer, benchmark).text
    assert page.count("Estimated for 18 requests") == 2 and "Estimated for 36 requests" in page
    assert "$" not in dashboard(reviewer, benchmark).text
    assert move(reviewer, "approve_jobs", benchmark, paid).status_code == 403

    response = move(maintainer, "approve_jobs", benchmark, paid[:1], back="//elsewhere.example")
    assert response.url == reverse("dashboard", args=[benchmark.slug])
    assert states(paid) == ["running", "waiting"]
    assert move(maintainer, "approve_jobs", benchmark, paid[:1]).status_code == 409
    assert "0 of 18 cells" in dashboard(maintainer, benchmark).text


def test_a_maintainer_cannot_approve_another_benchmarks_job(paid):
    other = make_benchmark("elsewhere")
    stranger = client_for(make_user(role="maintainer", benchmark=other))
    assert move(stranger, "approve_jobs", other, paid).status_code == 409
    assert states(paid) == ["waiting", "waiting"]


def test_jobs_paused_at_the_cap_resume_together_and_their_spend_shows(benchmark, paid, maintainer):
    Benchmark.objects.update(month_cap_usd=0)
    move(maintainer, "approve_jobs", benchmark, paid)
    drain()
    assert states(paid) == ["paused", "paused"]
    page = dashboard(maintainer, benchmark).text
    assert page.count(">Resume<") == 1 and "of the $0.00 cap" in page

    Benchmark.objects.update(month_cap_usd=20)
    assert move(maintainer, "resume_jobs", benchmark, paid).status_code == 302
    drain()
    assert states(paid) == ["done", "done"]
    spending = dashboard(maintainer, benchmark).context["spending"]
    assert spending.usd == sum(job.spent_usd for job in Job.objects.all()) > Decimal(0)


def test_the_dashboard_says_when_no_worker_is_alive(benchmark, maintainer):
    assert "No worker is running" in dashboard(maintainer, benchmark).text
    heartbeat.record("kiln:12", Heartbeat.Role.WORKER)
    page = dashboard(maintainer, benchmark).text
    assert "No worker is running" not in page and "kiln:12" in page
