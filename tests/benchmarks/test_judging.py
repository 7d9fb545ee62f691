"""How fast the worker judges one NovaMart entry, on the loopback provider."""

import sqlite3
from contextlib import closing

import psutil

from tests.support.provider import LoopbackProvider, TokenLimit, replay
from tests.support.provider_billing import RECORDED
from tests.support.replaying import HAIKU_RECORD, Replay
from tests.support.servers import wait_until

ENTRY = "claude-code-2.1.252"
REQUESTS, LATENCY, CONCURRENCY = 3 * 51 * 5, 1.0, 16
# About a sixth of what the judge could send, so that the entry takes several minutes.
TOKENS_A_MINUTE = 4_000_000


def haiku_at_one_second(novamart):
    return LoopbackProvider(replay(novamart, HAIKU_RECORD), latency=LATENCY, counting=RECORDED)


def worker_of(site):
    def find():
        children = psutil.Process(site.process.pid).children(recursive=True)
        return next((child for child in children if "worker" in child.cmdline()), None)

    return wait_until(find, "the worker")


def has_settled(process):
    return process.cpu_percent(interval=2) < 10


def waiting_for_approval(site, novamart, provider):
    """The run, its submission and its idle worker, on a site with the default settings."""
    site.environment |= {"CLAIMBOARD_LEASE_SECONDS": "30", "CLAIMBOARD_SWEEP_SECONDS": "5"}
    run = Replay(site, novamart, provider)
    run.add_judge("five-passes", "--concurrency", CONCURRENCY)
    worker = worker_of(site.serve())
    submission = run.upload(ENTRY)
    wait_until(lambda: all(has_settled(worker) for _ in range(3)), "an idle worker", seconds=180)
    return run, submission, worker


def test_wall_time_of_five_passes(site, novamart, target):
    with haiku_at_one_second(novamart) as provider:
        run, submission, worker = waiting_for_approval(site, novamart, provider)
        cpu_before = sum(worker.cpu_times()[:2])
        judged, seconds = run.judge(submission)
        cpu = sum(worker.cpu_times()[:2]) - cpu_before
    run.check_figures(ENTRY, judged, HAIKU_RECORD)
    assert (len(provider.requests), provider.peak_concurrency) == (REQUESTS, CONCURRENCY)

    sending = provider.requests[-1].arrived + LATENCY - provider.requests[0].arrived
    target(
        "judging time / (requests x latency / concurrency)",
        seconds / (REQUESTS * LATENCY / CONCURRENCY),
        at_most=1.08,
        note=f"{seconds:.1f} s, of which {sending:.1f} s from first request to last reply; "
        f"{1000 * cpu / REQUESTS:.0f} ms of the worker's CPU a request",
    )
    target("worker memory, MB", worker.memory_info().rss / 1e6, at_most=400)


def test_a_limit_on_tokens_that_the_judge_is_not_told(site, novamart, target):
    with haiku_at_one_second(novamart) as provider:
        provider.limit = TokenLimit(TOKENS_A_MINUTE)
        run, submission, _ = waiting_for_approval(site, novamart, provider)
        judged, seconds = run.judge(submission)
    run.check_figures(ENTRY, judged, HAIKU_RECORD)

    # Whole minutes only: the last one ends early because the work does.
    start = provider.requests[0].arrived
    minutes = (provider.requests[-1].arrived - start) // 60
    within = [each.bill for each in provider.requests if each.arrived < start + 60 * minutes]
    used = sum(bill.input + bill.output for bill in within) / (TOKENS_A_MINUTE * minutes)
    refused = provider.stats()["failures"]["rate_limit"]
    with closing(sqlite3.connect(site.data_dir / "db.sqlite3")) as database:
        actions = [row[0] for row in database.execute("SELECT action FROM judging_auditevent")]
    pauses = actions.count("job.paused")
    assert minutes >= 3 and "job.finished" in actions
    target("share of the token limit used", used, at_least=0.8, note=f"{seconds:.0f} s")
    target("share of requests refused", refused / len(provider.requests), at_most=0.1)
    target("pauses under the token limit", pauses, at_most=0)
