"""Requests that are reserved early, to go the moment a slot is free."""

import threading

import pytest
from django.db.models import Sum

from judging import leases
from judging.models import Attempt, Job, Judge, Vote
from judging.worker import standby
from judging.worker.llm_lane import PaidLane
from tests.support.llm import step_until
from tests.support.servers import wait_until

SLOTS, READY, CELLS = 4, 1, 12


@pytest.fixture
def gate(open_job, provider, lane, monkeypatch):
    """Every slot is waiting for its reply, and one more request is ready. Release lets one go."""
    monkeypatch.setattr(standby, "_FAST_REPLY_SECONDS", 600)
    monkeypatch.setattr(standby, "_AHEAD_SECONDS", 600)
    monkeypatch.setattr(standby, "_LARGEST_SHARE", READY / SLOTS)
    monkeypatch.setattr(standby, "_LONGEST_WAIT_SECONDS", 600)
    gate = threading.Semaphore(2)
    provider.vote = lambda cell: gate.acquire(timeout=120) and "correct"
    open_job("One.", "Two.", passes=1, concurrency=SLOTS)
    step_until(lambda: (provider.in_flight, leases.in_flight().count()) == (SLOTS, 5), lane)
    yield gate
    gate.release(CELLS)


def assert_only_sent_requests_are_charged(provider):
    job = Job.objects.get()
    assert Attempt.objects.count() == len(provider.requests) == job.served
    assert job.spent_usd == Attempt.objects.aggregate(usd=Sum("cost_usd"))["usd"]
    assert not leases.in_flight().exists()


def test_a_ready_request_goes_once_a_reply_is_stored(gate, provider, lane):
    sent = len(provider.requests)
    gate.release()
    wait_until(lambda: provider.in_flight == SLOTS - 1, "the reply")
    assert len(provider.requests) == sent
    step_until(lambda: len(provider.requests) == sent + READY, lane)
    assert Vote.objects.count() == 3

    gate.release(CELLS)
    other = PaidLane(Job.objects.all())
    step_until(lambda: Job.objects.get().state == "done", lane, other)
    assert (Vote.objects.count(), provider.peak_concurrency) == (CELLS, SLOTS)
    assert_only_sent_requests_are_charged(provider)


@pytest.mark.parametrize("why", ["closing", "cancelled", "waited too long"])
def test_a_request_that_is_not_sent_is_given_back(gate, provider, lane, monkeypatch, why):
    sent = len(provider.requests)
    if why == "closing":
        lane.is_closing = True
    else:
        Job.objects.update(state="cancelled")
    if why == "waited too long":
        monkeypatch.setattr(standby, "_LONGEST_WAIT_SECONDS", 0)
    lane.step()
    gate.release(CELLS)
    step_until(lambda: not lane.is_busy, lane)
    assert len(provider.requests) == sent
    assert_only_sent_requests_are_charged(provider)


def test_a_lower_concurrency_takes_effect(gate, provider, lane):
    Judge.objects.update(concurrency=1)
    for votes in range(3, 7):
        gate.release()
        step_until(lambda stored=votes: Vote.objects.count() == stored, lane)
    lane.step()
    assert leases.in_flight().count() == 1
