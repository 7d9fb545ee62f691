"""A production site under load: more workers, and many teams at once."""

import io
import itertools
import statistics
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.support.contest import Contest, Upload, invent_books, steady_vote
from tests.support.deployment import Deployment
from tests.support.provider import LoopbackProvider
from tests.support.servers import Redis, any_s3, wait_until

LATENCY, REQUESTS_A_WORKER = 1.0, 4
TEAMS, EXPORTS, READERS = 50, 32, 4
BOARD_PATHS = ["/b/kilns/", "/api/v1/benchmarks/kilns/leaderboard/", "/b/kilns/entries/entry-1/"]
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
    sent = [(team, invent_books(words=6000)) for team in teams]
    requests = [partial(contest.send, team, books) for team, books in sent]
    responses = burst(deployment, target, "uploads", requests, 201)

    for (team, books), response in zip(sent, responses, strict=True):
        entry_id = response.raise_for_status().json()["id"]
        Upload(contest, team, entry_id, books).judged(seconds=900)
        keeper.post(f"/api/v1/submissions/{entry_id}/publish/").raise_for_status()
    assert "Nothing has drifted" in deployment.run("check_data").stdout
    assert [line for line in deployment.log_lines() if line["level"] == "error"] == []


def test_thirty_two_exports_at_once_beside_board_traffic(deployment, target):
    """No copy is there when they arrive. No worker runs, since its checks would outdate it."""
    Contest(deployment, "kilns", claims=51, entries=30)
    deployment.start("web")
    wait_until(deployment.readiness, "the web server")
    requests = [partial(deployment.client().get, "/b/kilns/export.zip") for _ in range(EXPORTS)]
    responses = burst(deployment, target, "exports", requests, 200)
    [archive] = {response.content for response in responses}
    assert zipfile.ZipFile(io.BytesIO(archive)).testzip() is None


def burst(deployment, target, name, requests, expected):
    """Send the requests at once, while visitors who were already reading the board go on."""
    all_ready, finished = threading.Barrier(len(requests) + READERS + 1), threading.Event()

    def read_the_board():
        with deployment.client() as visitor:
            for path in BOARD_PATHS:
                visitor.get(path)
            all_ready.wait()
            paths = itertools.cycle(BOARD_PATHS)
            wanted = itertools.takewhile(lambda _: not finished.is_set(), paths)
            return [outline(visitor.get(path), 200) for path in wanted]

    def send(request):
        all_ready.wait()
        return request()

    with ThreadPoolExecutor(len(requests) + READERS) as pool:
        readers = [pool.submit(read_the_board) for _ in range(READERS)]
        answers = pool.map(send, requests)
        try:
            all_ready.wait(120)
            started = time.perf_counter()
            responses = list(answers)
            length = time.perf_counter() - started
        finally:
            finished.set()
    heavy = [outline(response, expected) for response in responses]
    reads = [each for reader in readers for each in reader.result()]
    for kind, outlines in ((f"{name} at once", heavy), ("board requests beside them", reads)):
        times = sorted(seconds for _, seconds in outlines)
        target(
            f"errors in {len(outlines)} {kind}",
            sum(is_error for is_error, _ in outlines),
            at_most=0,
            note=f"median {statistics.median(times):.2f} s, slowest {times[-1]:.2f} s",
        )
    slowest = max(seconds for _, seconds in reads)
    target(
        f"slowest board request beside {len(requests)} {name}, share of the burst's length",
        slowest / length,
        at_most=0.1,
        note=f"{slowest:.2f} s of {length:.1f} s",
    )
    return responses


def outline(response, expected):
    return response.status_code != expected, response.elapsed.total_seconds()
