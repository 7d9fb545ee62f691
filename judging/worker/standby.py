"""A few requests that are reserved early, so that each can go the moment a reply frees its slot.

Storing a reply and reserving the next request take a few hundredths of a second. That matters only
when replies are fast, so a slower judge gets none of these.
"""

import time
from collections import deque
from dataclasses import dataclass

from judging.worker.cache_use import Caching
from judging.worker.reserve_requests import Request

_FAST_REPLY_SECONDS = 4
_SLOTS_FOR_EACH = 4
# After this long a request is given back, since its job may have been stopped meanwhile.
_LONGEST_WAIT_SECONDS = 2


@dataclass(frozen=True)
class Ready:
    request: Request
    caching: Caching
    since: float


class Standby:
    """One judge's requests in one lane. Any thread may `take`; only the lane's does the rest."""

    def __init__(self) -> None:
        self._ready: deque[Ready] = deque()
        self.reply_seconds = float("inf")
        # The lane's leases that hold none of the judge's slots: those of requests that wait here,
        # and of answered ones that have passed their slot on and are not stored yet.
        self.without_slot = 0

    def __len__(self) -> int:
        return len(self._ready)

    def wanted(self, leases: int) -> int:
        """How many more to reserve, when the lane has this many leases for the judge."""
        if self.reply_seconds > _FAST_REPLY_SECONDS:
            return 0
        return max(0, (leases - self.without_slot) // _SLOTS_FOR_EACH - len(self))

    def add(self, ready: Ready) -> None:
        self.without_slot += 1
        self._ready.append(ready)

    def take(self) -> Ready | None:
        try:
            return self._ready.popleft()
        except IndexError:
            return None

    @property
    def is_stale(self) -> bool:
        oldest = min((each.since for each in self._ready.copy()), default=float("inf"))
        return time.monotonic() - oldest > _LONGEST_WAIT_SECONDS
