"""The pace against simulated providers, on a simulated clock."""

from collections import deque

import pytest

from judging.core import pacing

REQUESTS = 400


def sliding_minute(limit, *, counts_refusals=False):
    taken = deque()

    def admits(now):
        while taken and taken[0] <= now - 60:
            taken.popleft()
        has_room = len(taken) < limit
        if has_room or counts_refusals:
            taken.append(now)
        return has_room

    return admits


def counting_refusals(limit):
    return sliding_minute(limit, counts_refusals=True)


def refilling(limit):
    """It allows no burst to speak of."""
    level, last = 2, 0

    def admits(now):
        nonlocal level, last
        level, last = min(2, level + (now - last) * limit / 60), now
        has_room = level >= 1
        level -= has_room
        return has_room

    return admits


def send_all(admits):
    """The seconds and the refusals until REQUESTS are taken, at up to 16 a second."""
    now, pace, slowed_at, log, refusals = 0, 0, 0, [], 0
    while len(log) - refusals < REQUESTS:
        log.append((now, not admits(now)))
        if log[-1][1]:
            refusals += 1
            ages = ((now + 0.05 - at, refused) for at, refused in reversed(log))
            sent = [pacing.Sent(age, 1, refused) for age, refused in ages if age < pacing.MEMORY]
            pace = pacing.slower(pace, sent)
            now = slowed_at = now + 0.05 + pacing.wait(pace, sent)
        else:
            now += max(1 / 16, pacing.gap(pace, 1, now - slowed_at))
    return now, refusals


@pytest.mark.parametrize("limit", [10, 40, 100])
@pytest.mark.parametrize("provider_with", [sliding_minute, counting_refusals, refilling])
def test_most_of_an_untold_limit_is_used_and_little_is_refused(provider_with, limit):
    seconds, refusals = send_all(provider_with(limit))
    assert REQUESTS / (limit * seconds / 60) >= 0.8
    assert refusals / (REQUESTS + refusals) <= 0.1


def test_full_speed_returns_once_the_refusals_end():
    seconds, refusals = send_all(lambda now: not 1 < now < 16)
    assert refusals < 15
    assert seconds < 15 + 3 * REQUESTS / 16


def test_the_wait_grows_when_room_does_not_come_back_after_a_busy_minute():
    def wait_after(refusing_for):
        refused = [pacing.Sent(age, 1000, True) for age in (0, refusing_for)]
        taken = [pacing.Sent(refusing_for + step / 4, 1000, False) for step in range(1, 400)]
        return pacing.wait(0.00025, [*refused, *taken])

    assert [wait_after(seconds) for seconds in (1, 4, 8, 30)] == [1, 2, 4, 15]
