"""A fault strikes during judging, and nobody helps."""

import signal
import threading
import time
from contextlib import contextmanager

import pytest
import redis

from tests.drills.conftest import LEASE_SECONDS, REQUESTS_A_WORKER
from tests.drills.faults import delivering_twice
from tests.support.contest import invent_books, steady_vote
from tests.support.servers import wait_until

BOOKS = invent_books("the same in every drill")


def outcome(upload):
    submission = upload.judged()
    figures = {name: submission["score"][name] for name in ("runs_sorted", "ci95", "pass_all")}
    return [book["verdicts"] for book in submission["books"]], figures


@pytest.fixture(scope="module")
def undisturbed(opened_contest, teams):
    opened_contest.site.up(workers=2)
    verdicts, figures = outcome(opened_contest.upload(next(teams), BOOKS))
    assert {value for book in verdicts for value in book.values()} >= {"correct", "missing"}
    return verdicts, figures


class Drill:
    def __init__(self, contest, teams, undisturbed):
        self.contest, self.site, self.provider = contest, contest.site, contest.provider
        self.teams, self.undisturbed = teams, undisturbed
        self.uploads, self.asked_before = [], len(self.provider.requests)

    @property
    def asked(self):
        return len(self.provider.requests) - self.asked_before

    def upload(self, team=None):
        self.uploads.append(self.contest.upload(team or next(self.teams), BOOKS))

    @contextmanager
    def mid_judging(self):
        """Upload, and enter with some votes cast and every worker waiting for answers."""
        fault_has_struck = threading.Event()

        def vote_late(cell):
            if self.asked > 12:
                held.append(cell)
                fault_has_struck.wait()
            return steady_vote(cell)

        held, self.provider.vote = [], vote_late
        try:
            self.upload()
            wait_until(lambda: len(held) >= self.contest.concurrency, "every slot to fill")
            yield
        finally:
            self.provider.vote = steady_vote
            fault_has_struck.set()

    def assert_unharmed(self, *, repeats):
        """`repeats` is how many requests were in flight where the fault struck."""
        for upload in self.uploads:
            assert outcome(upload) == self.undisturbed
            votes = upload.votes()
            assert (len(votes), set(votes.values())) == (self.contest.requests_an_entry, {1})
            assert {number for _, _, number in votes} == {1, 2, 3}
            events = "SELECT action FROM judging_auditevent WHERE subject_id = %s ORDER BY id"
            actions = [action for (action,) in self.site.sql(events, upload.id)]
            assert [a for a in actions if a != "flag.raised"] == ["entry.received", "entry.judged"]
        repeated = self.asked - len(self.uploads) * self.contest.requests_an_entry
        print(f"{repeated} paid requests were repeated, of {repeats} allowed.")
        assert 0 <= repeated <= repeats
        (counted,) = self.site.sql("SELECT count(*) FROM judging_attempt")[0]
        assert counted >= len(self.provider.requests), "a paid request is missing from the spend"


@pytest.fixture
def drill(contest, teams, undisturbed):
    return Drill(contest, teams, undisturbed)


def assert_takes_messages(site):
    """Judging goes on without the broker, so it alone would not show a deaf worker."""
    swept = "SELECT seen_at FROM ops_heartbeat WHERE name = 'sweeper'"
    before = site.sql(swept)
    wait_until(lambda: site.sql(swept) != before, "the sweeper to run again")
    with redis.Redis.from_url(site.redis.url) as broker:
        wait_until(
            lambda: sum(client["cmd"] == "brpop" for client in broker.client_list()) == 2,
            "both workers to listen again",
        )


@pytest.mark.short
def test_every_message_is_delivered_twice(drill):
    with delivering_twice(drill.site.redis.url) as doubled:
        drill.upload()
        drill.assert_unharmed(repeats=0)
    assert {"judging.tasks.work", "leaderboard.tasks.screen", "judging.tasks.sweep"} <= set(doubled)


@pytest.mark.short
def test_a_worker_freezes_past_its_lease_and_returns(drill):
    frozen = drill.site.processes("worker")[0]
    with drill.mid_judging():
        frozen.send_signal(signal.SIGSTOP)
    try:
        time.sleep(LEASE_SECONDS + 2)
    finally:
        frozen.send_signal(signal.SIGCONT)
    drill.assert_unharmed(repeats=REQUESTS_A_WORKER)


def test_a_worker_stays_frozen_until_the_other_has_finished(drill):
    frozen = drill.site.processes("worker")[0]
    with drill.mid_judging():
        frozen.send_signal(signal.SIGSTOP)
    try:
        drill.uploads[0].judged()
    finally:
        frozen.send_signal(signal.SIGCONT)
    time.sleep(2)
    drill.assert_unharmed(repeats=REQUESTS_A_WORKER)


def test_a_worker_freezes_while_it_holds_a_lock(drill):
    holding = """SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
        AND state = 'idle in transaction' AND backend_xid IS NOT NULL"""
    frozen = drill.site.processes("worker")[0]

    def is_caught():
        frozen.send_signal(signal.SIGCONT)
        time.sleep(0.01)
        frozen.send_signal(signal.SIGSTOP)
        return drill.site.sql(holding) and not time.sleep(0.3) and drill.site.sql(holding)

    try:
        for _ in range(3):
            drill.upload()
        wait_until(is_caught, "the worker to be inside a transaction", every=0)
        for upload in drill.uploads:
            upload.judged()
    finally:
        frozen.send_signal(signal.SIGCONT)
    time.sleep(2)
    drill.assert_unharmed(repeats=REQUESTS_A_WORKER)


@pytest.mark.short
def test_redis_is_flushed_and_then_down_while_the_site_carries_on(drill):
    site = drill.site
    with drill.mid_judging(), redis.Redis.from_url(site.redis.url) as broker:
        broker.flushall()
        site.redis.stop()
    assert site.readiness()["checks"]["broker"] is False
    for path in ("/b/kilns/", "/api/v1/benchmarks/kilns/leaderboard/"):
        assert site.visitor.get(path).status_code == 200
    drill.upload()
    time.sleep(2)
    site.redis.start()
    drill.assert_unharmed(repeats=0)
    assert_takes_messages(site)


def test_redis_is_flushed_and_stays_up(drill):
    with drill.mid_judging(), redis.Redis.from_url(drill.site.redis.url) as broker:
        broker.flushall()
    drill.upload()
    drill.assert_unharmed(repeats=0)
    assert_takes_messages(drill.site)


def test_redis_hangs_and_uploads_are_still_accepted(drill):
    with drill.mid_judging():
        drill.site.redis.process.send_signal(signal.SIGSTOP)
    try:
        started = time.monotonic()
        drill.upload()
        print(f"The upload took {time.monotonic() - started:.1f} s.")
    finally:
        drill.site.redis.process.send_signal(signal.SIGCONT)
    drill.assert_unharmed(repeats=0)
    assert_takes_messages(drill.site)


@pytest.mark.short
def test_postgresql_restarts(drill):
    site = drill.site
    with drill.mid_judging():
        site.postgres.stop()
    assert site.visitor.get("/healthz").status_code == 200
    assert site.readiness()["checks"]["database"] is False
    assert drill.contest.send(next(drill.teams), BOOKS).status_code == 503
    site.postgres.start()
    drill.assert_unharmed(repeats=drill.contest.concurrency)
    assert_takes_messages(site)


def test_postgresql_crashes_and_is_away_for_longer_than_a_lease(drill):
    with drill.mid_judging():
        drill.site.postgres.process.send_signal(signal.SIGQUIT)
    drill.site.postgres.process.wait()
    time.sleep(LEASE_SECONDS + 2)
    drill.site.postgres.start()
    drill.upload()
    drill.assert_unharmed(repeats=drill.contest.concurrency)


@pytest.mark.short
def test_s3_goes_away_in_the_middle_of_an_upload(drill, way_to_s3):
    site, team = drill.site, next(drill.teams)
    with drill.mid_judging():
        way_to_s3.cut_after(puts=1)
    refused = drill.contest.send(team, BOOKS)
    assert refused.status_code == 503
    assert "nothing was stored or counted" in refused.json()["detail"]
    own = team.get("/api/v1/benchmarks/kilns/submissions/").json()
    assert own["submissions"] == []
    assert site.readiness()["checks"]["storage"] is False
    assert site.visitor.get("/b/kilns/").status_code == 200
    way_to_s3.mend()
    drill.upload(team)
    drill.assert_unharmed(repeats=0)


def test_s3_goes_away_between_an_upload_and_its_judging(drill, way_to_s3):
    workers = drill.site.processes("worker")
    for worker in workers:
        worker.send_signal(signal.SIGSTOP)
    try:
        drill.upload()
        way_to_s3.is_cut = True
    finally:
        for worker in workers:
            worker.send_signal(signal.SIGCONT)
    time.sleep(LEASE_SECONDS + 2)
    assert drill.asked == 0, "a book was judged without its hash being checked"
    way_to_s3.mend()
    drill.assert_unharmed(repeats=0)


def test_twenty_seconds_of_rate_limits_pause_neither_worker(drill):
    paused = "SELECT count(*) FROM judging_auditevent WHERE action = 'job.paused'"
    pauses_before = drill.site.sql(paused)
    try:
        with drill.mid_judging():
            drill.provider.failing = "rate_limit"
        time.sleep(20)
    finally:
        drill.provider.failing = None
    # Those sent at once, and then one after each wait, which grows.
    drill.assert_unharmed(repeats=drill.contest.concurrency + 12)
    assert drill.site.sql(paused) == pauses_before
    drill.site.sql("DELETE FROM judging_providerhealth")  # later drills need full speed


def test_a_worker_is_stopped_politely(drill):
    worker = drill.site.processes("worker")[0]
    with drill.mid_judging():
        worker.terminate()
    assert worker.wait(30) == 0
    drill.site.kill_service(worker)
    assert not drill.site.sql("SELECT 1 FROM ops_heartbeat WHERE name LIKE %s", f"%:{worker.pid}")
    drill.assert_unharmed(repeats=0)


def test_every_process_is_killed_and_started_again(drill):
    with drill.mid_judging():
        for process in list(drill.site.running):
            drill.site.kill_service(process)
    drill.site.up(workers=2)
    drill.assert_unharmed(repeats=drill.contest.concurrency)


@pytest.mark.short
def test_a_worker_is_killed(drill):
    with drill.mid_judging():
        drill.site.kill_service(drill.site.processes("worker")[0])
    drill.assert_unharmed(repeats=REQUESTS_A_WORKER)


@pytest.mark.short
def test_after_all_that_nothing_has_drifted_and_the_logs_are_clean(opened_contest, undisturbed):
    site = opened_contest.site
    checked = site.run("check_data").stdout
    assert "Nothing has drifted" in checked and "ledger lines" in checked
    twice = "SELECT mark FROM leaderboard_ledgerline WHERE kind = 'judged' GROUP BY mark"
    assert site.sql(f"{twice} HAVING count(*) > 1") == []
    logs = "".join(map(site.logs, ("web", "worker", "beat")))
    assert "entry.judged" in logs and "dummy-" not in logs and "Bearer" not in logs
    assert not any(book[20:60].decode() in logs for book in BOOKS)
    faults = [
        line for line in site.log_lines() if "failed with an unexpected error" in line["message"]
    ]
    assert faults == []
