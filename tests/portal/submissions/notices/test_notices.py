from datetime import timedelta

import pytest
from django.utils import timezone

from judging import claimsets, jobs
from judging.core.verdicts import Outcome
from judging.models import Job
from leaderboard.access import OPERATOR, Viewer
from leaderboard.models import Entry
from leaderboard.workflow import publish as publishing
from portal.review.appeals import file_appeal
from portal.review.ruling import rule
from portal.review.takedown import take_down
from portal.submissions import tasks
from portal.submissions.models import Notice
from portal.submissions.notices import delivery
from tests.support.factories import (
    FACTS,
    client_for,
    drain,
    make_benchmark,
    make_claims,
    make_entry,
    make_user,
)
from tests.support.llm import make_llm_judge
from tests.support.servers import free_port
from tests.support.uploading import upload


@pytest.fixture(autouse=True)
def _mail_is_configured(settings):
    settings.CLAIMBOARD_SENDS_MAIL = True


def titles(user):
    return [notice.title for notice in user.notices.order_by("pk")]


def test_every_member_hears_of_judging_publication_and_rejection(benchmark, team, mailoutbox):
    member, outsider = make_user(team=team), make_user(team="Others")
    entry = make_entry(benchmark, team=team)
    drain()
    publishing.publish(entry, OPERATOR)
    publishing.reject(entry, OPERATOR, "Copied from\nBcc: x@example.org")
    news = ("is judged", "is published", "was rejected")
    assert titles(member) == [f"Pottery: your submission {entry.reference} {n}" for n in news]
    assert (titles(outsider), mailoutbox) == ([], [])

    tasks.send_mail()
    tasks.sweep()
    assert len(mailoutbox) == 6
    rejection = next(m for m in mailoutbox if m.to == [member.email] and "rejected" in m.subject)
    assert "Copied from" in rejection.body
    assert f"http://127.0.0.1:8000/submissions/{entry.pk}/" in rejection.body


def test_without_mail_there_is_the_notice_alone(benchmark, team, owner, settings, mailoutbox):
    settings.CLAIMBOARD_SENDS_MAIL = False
    make_entry(benchmark, team=team)
    drain()
    tasks.sweep()
    assert ("is judged" in owner.get("/notices/").text, mailoutbox) == (True, [])


def test_a_notice_is_read_by_opening_its_page_or_marking_all(benchmark, team, owner):
    teammate = client_for(make_user(team=team))
    first, _ = make_entry(benchmark, team=team), make_entry(benchmark, team=team)
    drain()
    assert "2 new" in owner.get("/submissions/").text
    assert "1 new" in owner.get(f"/submissions/{first.pk}/").text
    assert " new<" not in owner.post("/notices/read/", follow=True).text
    assert "2 new" in teammate.get("/submissions/").text


def test_maintainers_hear_what_awaits_them_and_of_no_team(benchmark, owner, provider, mailoutbox):
    maintainer = make_user(role="maintainer", benchmark=benchmark)
    others = [
        make_user(role="reviewer"),
        make_user(role="maintainer", benchmark=make_benchmark("b")),
    ]
    make_llm_judge(provider, official_for=benchmark, passes=1)
    upload(owner, model="Zephyr Quill")
    entry = Entry.objects.get()
    publishing.approve(entry, OPERATOR)
    job = Job.objects.get(judge__name="model")
    for _ in range(2):
        jobs.pause(job, "The provider refused the key.")
        jobs.resume(job, actor=None)
    drain()
    assert titles(maintainer) == [
        f"Pottery: submission {entry.reference} needs approval",
        "Pottery: judging by model is paused",
        f"Pottery: submission {entry.reference} is ready for review",
    ]
    assert [titles(user) for user in others] == [[], []]
    tasks.sweep()
    mail = " ".join(str(m.message()) for m in mailoutbox if m.to == [maintainer.email]).lower()
    assert "refused the key" in mail
    assert not any(name in mail for name in ("wagtail", "heron", "zephyr", entry.uploader.email))


def test_appeals_and_takedowns_are_announced(benchmark, team_and_owner):
    team, member = team_and_owner
    reviewer = make_user(role="reviewer", benchmark=benchmark)
    entry = make_entry(benchmark, team=team)
    drain()
    cell = entry.books[0].verdicts.get(claim__code="K-6")
    file_appeal(entry, cell, Viewer(member), "The kiln thermostat reads", "See here.")
    assert titles(reviewer) == [f"Pottery: submission {entry.reference} has an appeal to answer"]
    rule(cell, Viewer(reviewer), Outcome.CORRECT, "So it does.", rulings_seen=0, appeal_seen=True)
    assert member.notices.first().body == "The appeal was accepted."
    take_down(entry, entry.books[1], OPERATOR, "It holds a password.")
    assert member.notices.first().body == "The reason given: It holds a password."


def test_teams_hear_of_an_erratum_but_not_its_text(benchmark, team_and_owner):
    team, member = team_and_owner
    bystander = make_user(team="Others")
    make_entry(benchmark, team=team)
    corrected = make_claims(FACTS | {"K-1": "It reads high."})
    claimsets.release(claimsets.draft(benchmark, corrected, strata=[], erratum="It reads high."))
    notice = member.notices.get()
    assert notice.title == "Pottery: version 2 of the claims is released"
    assert ("reads high" in notice.body, titles(bystander)) == (False, [])


def test_a_teammate_outside_a_private_benchmark_hears_nothing(team_and_owner):
    team, not_admitted = team_and_owner
    benchmark = make_benchmark(visibility="private")
    admitted = make_user(team=team, role="member", benchmark=benchmark)
    make_entry(benchmark, team=team)
    drain()
    assert (len(titles(admitted)), titles(not_admitted)) == (1, [])


def test_mail_that_fails_is_tried_again_later(benchmark, team, settings, mailoutbox):
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    make_entry(benchmark, team=team)
    drain()
    tasks.sweep()
    settings.EMAIL_BACKEND = working
    tasks.sweep()
    assert (mailoutbox, Notice.objects.get().mail_attempts) == ([], 1)
    Notice.objects.update(
        mail_due_at=timezone.now() - timedelta(seconds=1), mail_attempts=delivery.MAIL_ATTEMPTS - 1
    )
    tasks.sweep()
    assert (len(mailoutbox), Notice.objects.get().mail_due_at) == (1, None)
