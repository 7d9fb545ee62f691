"""A few requests that are reserved early, so that each can go the moment a reply is stored.

Reserving the next request takes a few hundredths of a second. That matters only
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
    """One judge's requests in one lane. They have leases, but none of its slots."""

    def __init__(self) -> None:
        self._ready: deque[Ready] = deque()
        self.reply_seconds = float("inf")

    def __len__(self) -> int:
        return len(self._ready)

    def wanted(self, leases: int) -> int:
        """How many more to reserve, when the lane has this many leases for the judge."""
        if self.reply_seconds > _FAST_REPLY_SECONDS:
            return 0
        return max(0, (leases - len(self)) // _SLOTS_FOR_EACH - len(self))

    def add(self, ready: Ready) -> None:
        self._ready.append(ready)

    def take(self) -> Ready | None:
        return self._ready.popleft() if self._ready else None

    @property
    def is_stale(self) -> bool:
        oldest = min((each.since for each in self._ready), default=float("inf"))
        return time.monotonic() - oldest > _LONGEST_WAIT_SECONDS
