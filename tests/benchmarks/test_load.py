"""A production site under load: more workers, and many teams at once."""

import itertools
import statistics
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.contest import Contest, Upload, invent_books, steady_vote
from tests.support.deployment import Deployment
from tests.support.provider import LoopbackProvider
from tests.support.servers import Redis, any_s3

LATENCY, REQUESTS_A_WORKER = 1.0, 4
TEAMS, READERS = 50, 4
JUDGING_SECONDS = """SELECT extract(epoch FROM job.finished_at - job.approved_at)::float
    FROM judging_job job JOIN judging_judge judge ON judge.id = job.judge_id
    WHERE judge.kind = 'llm' ORDER BY job.id DESC LIMIT 1"""


@pytest.fixture
def deployment(tmp_path, postgres):
    settings = {
        "CLAIMBOARD_LEASE_SECONDS": "30",
        "CLAIMBOARD_SWEEP_SECONDS": "5",
        "CLAIMBOARD_WORKER_REQUESTS": str(REQUESTS_A_WORKER),
    }
    with (
        Redis() as redis,
        any_s3() as s3,
        Deployment(tmp_path, postgres, redis, s3.new_bucket(), **settings) as site,
    ):
        yield site


def test_judging_speeds_up_in_step_with_the_workers(deployment, target):
    seconds = {}
    with LoopbackProvider(steady_vote) as provider:
        contest = Contest(
            deployment, "kilns", claims=24, provider=provider, passes=5, concurrency=64
        )
        contest.add_benchmark("warm-up", claims=6)
        contest.judge_officially("warm-up")
        (team,) = deployment.new_teams(1)
        for workers in (1, 2, 4):
            deployment.up(workers=workers)
            provider.latency = 0.2
            # A worker's first request loads the provider's library.
            while provider.peak_concurrency < workers * REQUESTS_A_WORKER:
                contest.upload(team, invent_books(), slug="warm-up").judged()
            provider.latency, asked = LATENCY, len(provider.requests)
            contest.upload(team, invent_books()).judged(seconds=600)
            assert len(provider.requests) - asked == contest.requests_an_entry
            seconds[workers] = deployment.sql(JUDGING_SECONDS)[0][0]
    for workers in (2, 4):
        target(
            f"one entry on {workers} workers, share of a linear speed-up",
            seconds[1] / seconds[workers] / workers,
            at_least=0.85,
            note=f"{seconds[workers]:.1f} s against {seconds[1]:.1f} s on one",
        )


def test_fifty_teams_upload_at_once_beside_board_traffic(deployment, target):
    contest = Contest(deployment, "kilns", claims=51, entries=30)
    teams = deployment.new_teams(TEAMS)
    deployment.up(workers=2)
    keeper = deployment.new_maintainer()
    paths = ["/b/kilns/", "/api/v1/benchmarks/kilns/leaderboard/", "/b/kilns/entries/entry-1/"]
    all_ready, finished = threading.Barrier(TEAMS), threading.Event()

    def read_the_board():
        with deployment.client() as visitor:
            wanted = itertools.takewhile(lambda _: not finished.is_set(), itertools.cycle(paths))
            return [outline(visitor.get(path), 200) for path in wanted]

    def upload(team):
        books = invent_books(words=6000)
        all_ready.wait()
        return contest.send(team, books), books

    with ThreadPoolExecutor(TEAMS + READERS) as pool:
        readers = [pool.submit(read_the_board) for _ in range(READERS)]
        try:
            sent = list(pool.map(upload, teams))
        finally:
            finished.set()
    uploads = [outline(response, 201) for response, _ in sent]
    reads = [each for reader in readers for each in reader.result()]
    for name, outlines in (("uploads at once", uploads), ("board requests beside them", reads)):
        times = sorted(seconds for _, seconds in outlines)
        target(
            f"errors in {len(outlines)} {name}",
            sum(is_error for is_error, _ in outlines),
            at_most=0,
            note=f"median {statistics.median(times):.2f} s, slowest {times[-1]:.2f} s",
        )

    for team, (response, books) in zip(teams, sent, strict=True):
        entry_id = response.raise_for_status().json()["id"]
        Upload(contest, team, entry_id, books).judged(seconds=900)
        keeper.post(f"/api/v1/submissions/{entry_id}/publish/").raise_for_status()
    assert "Nothing has drifted" in deployment.run("check_data").stdout
    assert [line for line in deployment.log_lines() if line["level"] == "error"] == []


def outline(response, expected):
    return response.status_code != expected, response.elapsed.total_seconds()
