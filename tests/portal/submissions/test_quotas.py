from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from judging import jobs
from judging.models import Job
from leaderboard.access import OPERATOR
from leaderboard.models import Entry, Team
from leaderboard.workflow import publish as publishing
from portal.review.takedown import take_down
from portal.submissions import quotas
from tests.support.factories import client_for, drain, make_benchmark, make_team, make_user
from tests.support.llm import make_llm_judge
from tests.support.registering import register
from tests.support.uploading import three_books, upload


def withdraw(client, response):
    assert client.post(f"{response['Location']}withdraw/").status_code == 200


def test_a_team_has_one_active_submission_on_each_benchmark(benchmark, owner, team):
    make_benchmark("weaving")
    first = upload(owner).json()
    refused = upload(client_for(make_user(team=team)))
    assert (refused.status_code, first["id"][:8] in refused.json()["detail"]) == (429, True)
    assert upload(owner, slug="weaving").status_code == 201
    assert upload(client_for(make_user(team="Others"))).status_code == 201
    drain()
    assert upload(owner).status_code == 201


def test_the_window_rolls_and_says_when_the_next_slot_opens(owner, stored):
    make_benchmark(quota_submissions=2, quota_days=3)
    first = upload(owner)
    drain()
    withdraw(owner, first)
    Entry.objects.update(created_at=timezone.now() - timedelta(days=1))
    opens = Entry.objects.get().created_at + timedelta(days=3)
    upload(owner)
    drain()
    refused = upload(owner)
    assert refused.status_code == 429
    assert f"next slot opens on {quotas.moment(opens)}" in refused.json()["detail"]
    assert int(refused["Retry-After"]) == pytest.approx(2 * 86400, abs=60)
    assert len(stored()) == 6
    Entry.objects.filter(state="withdrawn").update(created_at=opens - timedelta(days=5, minutes=1))
    assert upload(owner).status_code == 201


def test_a_quota_of_zero_is_no_limit(owner):
    make_benchmark(quota_submissions=0)
    for _ in range(2):
        withdraw(owner, upload(owner))


def test_a_fault_of_the_platform_is_free(owner, team):
    benchmark = make_benchmark(quota_submissions=1)
    made = upload(owner)
    job = Job.objects.get()
    jobs.pause(job, "The provider is down.")
    assert owner.get(made["Location"]).json()["reason"] == "The provider is down."
    assert quotas.quota_of(team, benchmark).used == 0
    jobs.resume(job, actor=None)
    assert quotas.quota_of(team, benchmark).used == 1
    jobs.pause(job, "The provider is down again.")
    withdraw(owner, made)
    assert upload(owner).status_code == 201


def test_judging_again_neither_counts_nor_blocks_nor_refunds(benchmark, owner, team, provider):
    upload(owner)
    drain()
    make_llm_judge(provider, official_for=benchmark)
    publishing.approve(Entry.objects.get(), OPERATOR)
    jobs.pause(Job.objects.get(judge__name="model"), "The provider is down.")
    quota = quotas.quota_of(team, benchmark)
    assert (quota.used, quota.obstacle) == (1, "")


@pytest.mark.parametrize(
    ("field", "days", "message"),
    [("opens_at", 1, "Submissions open on"), ("closes_at", -1, "Submissions closed on")],
)
def test_submissions_keep_to_the_opening_dates(owner, field, days, message):
    make_benchmark(**{field: timezone.now() + timedelta(days=days)})
    refused = upload(owner)
    assert (refused.status_code, message in refused.json()["detail"]) == (409, True)
    page = owner.get("/b/pottery/submit/").text
    assert message in page
    assert 'type="file"' not in page


def test_attempts_are_throttled_apart_from_the_quota(benchmark, owner, team, settings):
    settings.CLAIMBOARD_UPLOADS_PER_HOUR = 2
    answers = [upload(owner, {"book.md": b"Only one."}) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [400, 400, 429]
    assert int(answers[2]["Retry-After"]) > 3000
    assert quotas.quota_of(team, benchmark).used == 0
    assert upload(client_for(make_user(team=team))).status_code == 201


def all_at_once(clients, send):
    start = Barrier(len(clients))

    def run(client):
        try:
            start.wait()
            return send(client)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(clients)) as pool:
        return list(pool.map(run, clients))


def test_parallel_uploads_cannot_pass_the_quota(transactional_db):
    make_benchmark(quota_submissions=2)
    team, _ = make_team()
    members = [client_for(make_user(team=team)) for _ in range(6)]
    for accepted in (1, 1, 0):
        codes = sorted(answer.status_code for answer in all_at_once(members, upload))
        assert codes == [201] * accepted + [429] * (6 - accepted)
        drain()
    assert Entry.objects.count() == 2


def test_parallel_repeats_found_one_team_and_make_one_submission(transactional_db):
    make_benchmark()
    user, books = make_user(), three_books()
    clients = [client_for(user) for _ in range(4)]
    answers = all_at_once(clients, lambda c: upload(c, books, system_name="Heron", team="Owls"))
    assert {answer.json()["id"] for answer in answers} == {str(Entry.objects.get().pk)}
    assert Team.objects.count() == 1


def test_parallel_requests_make_one_registration_and_fill_it_once(transactional_db):
    make_benchmark(registration="required")
    team, _ = make_team()
    members = [client_for(make_user(team=team)) for _ in range(3)]
    [made] = {answer.json()["id"] for answer in all_at_once(members, register)}
    answers = all_at_once(members, lambda client: upload(client, registration=made))
    assert sorted(answer.status_code for answer in answers) == [201, 409, 409]


def test_the_quota_does_not_read_the_audit_log(benchmark, owner, team):
    upload(owner)
    drain()
    Job.objects.update(pause_reason="The provider is down.")
    benchmark.events.all().delete()
    assert quotas.quota_of(team, benchmark).used == 1


def test_a_team_stores_only_so_much_over_all_benchmarks(benchmark, owner, settings, stored):
    settings.CLAIMBOARD_TEAM_STORAGE_MB = 1
    make_benchmark("weaving")
    logs = {"trajectories/log.jsonl": b"{}\n" * 200_000}
    first = upload(owner, three_books() | logs, system_name="Heron")
    assert first.status_code == 201
    refused = upload(owner, three_books() | logs, system_name="Heron", slug="weaving")
    assert refused.status_code == 400
    assert "The limit for one team is 1 MB" in refused.json()["detail"]
    assert len(stored()) == 4
    files = [SimpleUploadedFile(name, data) for name, data in (three_books() | logs).items()]
    checked = owner.post(
        "/api/v1/benchmarks/weaving/submissions/check/", {"files": files, "system_name": "H"}
    )
    assert "The limit for one team" in checked.json()["detail"]

    entry = Entry.objects.get()
    take_down(entry, entry.attachments.get(), OPERATOR, "To free space.")
    assert (
        upload(owner, three_books() | logs, system_name="Heron", slug="weaving").status_code == 201
    )
