"""Spacing out requests under a rate limit that nobody has told us. Times are in seconds.

A refusal shows the limit: it is about what the provider took in the minute before. Sending goes on
at that pace, and then speeds up, slowly at first, until the next refusal. A pace is in seconds a
byte, because most limits are on tokens and one book can be ten times as long as another.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

MEMORY = 1800
_MINUTE = 60
# After the time of this many requests without a refusal, the speed has doubled.
_DOUBLED_AFTER = 45
# A second refusal within this many requests shows that the pace is still too fast.
_SOON = 12
_SLOWER = 1.35
# Some providers refuse a share of requests at any pace, so slowing down must end somewhere.
_LEAST_SHARE_OF_BEST_MINUTE = 0.4
_LONGEST_WAIT = 20
# A provider's minute may end this much later than ours.
_LATE = 2
_SHORTEST_WAIT_FOR_ROOM = 2


@dataclass(frozen=True)
class Sent:
    age: float
    size: int
    was_refused: bool


def gap(pace: float, size: int, since_slowing: float) -> float:
    """How long to wait after sending a request of this size."""
    at_first = pace * size
    if not at_first:
        return 0
    return at_first / (1 + (max(0, since_slowing) / at_first / _DOUBLED_AFTER) ** 3)


def slower(pace: float, sent: Sequence[Sent]) -> float:
    """The pace after a refusal. `sent` has that request, then those of the MEMORY before it."""
    by_minute: Counter[float] = Counter()
    for each in sent:
        by_minute[each.age // _MINUTE] += 0 if each.was_refused else each.size
    if not by_minute[0]:
        return pace or 1 / sent[0].size
    measured = max(each.age for each in sent if each.age < _MINUTE) / by_minute[0]
    if any(each.was_refused for each in sent[1 : _SOON + 1]):
        # Refusals in a row are answered by a longer wait, and say nothing new about the pace.
        measured = max(measured, pace) * (1 if sent[1].was_refused else _SLOWER)
    return min(measured, _MINUTE / max(by_minute.values()) / _LEAST_SHARE_OF_BEST_MINUTE)


def wait(pace: float, sent: Sequence[Sent]) -> float:
    """How long to send nothing after a refusal. Refused requests can count towards the limit."""
    shortest, refusing_for = 2 * pace * sent[0].size, refused_in_a_row(sent)[-1].age
    taken = [each.age for each in sent if each.age < _MINUTE and not each.was_refused]
    # Room comes back when the oldest request that was taken is a minute old.
    until_room = max(_MINUTE - max(taken, default=0), _SHORTEST_WAIT_FOR_ROOM)
    if any(_MINUTE + _LATE < e.age < _MINUTE + refusing_for for e in sent if not e.was_refused):
        until_room = max(until_room, refusing_for / 2)  # it did not come back, so back off
    return min(max(shortest, min(refusing_for, until_room)), _LONGEST_WAIT)


def refused_in_a_row(sent: Sequence[Sent]) -> list[Sent]:
    return list(takewhile(lambda each: each.was_refused, sent))
