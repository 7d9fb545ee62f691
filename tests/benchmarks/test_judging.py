"""What one NovaMart entry costs to judge, and how long it takes, on the loopback provider."""

import httpx
import psutil

from tests.support.provider import LoopbackProvider, replay
from tests.support.replaying import MODEL, Replay
from tests.support.servers import wait_until

ENTRY = "claude-code-2.1.252"
REQUESTS, LATENCY, CONCURRENCY = 3 * 51 * 5, 1.0, 16


def billed_with_the_claim_first(requests):
    """Send each vote's request again, with the claim before the book and no cache marker."""
    with LoopbackProvider() as provider, httpx.Client(trust_env=False) as client:
        for request in requests:
            system, book, claim = ({"text": block.text} for block in request.blocks)
            body = {"model": MODEL, "system": [system], "messages": [{"content": [claim, book]}]}
            client.post(f"{provider.url}/v1/messages", json=body).raise_for_status()
        return provider.stats()["billed_input"]


def worker_of(site):
    def find():
        children = psutil.Process(site.process.pid).children(recursive=True)
        return next((child for child in children if "worker" in child.cmdline()), None)

    return wait_until(find, "the worker")


def has_settled(process):
    return process.cpu_percent(interval=2) < 10


def test_five_passes_and_stopping_when_decided(site, novamart, target):
    site.environment |= {"CLAIMBOARD_LEASE_SECONDS": "30", "CLAIMBOARD_SWEEP_SECONDS": "5"}
    with LoopbackProvider(replay(novamart), latency=LATENCY) as provider:
        run = Replay(site, novamart, provider)
        run.add_judge("five-passes", "--concurrency", CONCURRENCY)
        worker = worker_of(site.serve())
        submission = run.upload(ENTRY)
        wait_until(
            lambda: all(has_settled(worker) for _ in range(3)), "an idle worker", seconds=180
        )

        cpu_before = sum(worker.cpu_times()[:2])
        judged, seconds = run.judge(submission)
        cpu = sum(worker.cpu_times()[:2]) - cpu_before
        memory = worker.memory_info().rss / 1e6
        run.check_figures(ENTRY, judged)
        full, sent = provider.stats(), list(provider.requests)
        assert (full["requests"], full["peak_concurrency"]) == (REQUESTS, CONCURRENCY)

        provider.reset()
        provider.latency = 0.05
        run.add_judge("stopping", "--stop-when-decided")
        # The change of judge queues the same submission again.
        run.check_figures(ENTRY, run.judge(submission, approve=False)[0])
        stopping = provider.stats()

    baseline = billed_with_the_claim_first(sent)
    target("billed input, five passes / baseline", full["billed_input"] / baseline, at_most=0.15)
    target(
        "billed input, stopping when decided / baseline",
        stopping["billed_input"] / baseline,
        at_most=0.10,
        note=f"{stopping['requests']} of {REQUESTS} requests",
    )
    target(
        "judging time / (requests x latency / concurrency)",
        seconds / (REQUESTS * LATENCY / CONCURRENCY),
        at_most=1.2,
        note=f"{seconds:.1f} s; {1000 * cpu / REQUESTS:.0f} ms of the worker's CPU a request",
    )
    target("worker memory, MB", memory, at_most=400)
