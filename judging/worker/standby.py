"""A few requests that are reserved early, so that each can go the moment a reply is stored.

Reserving takes a few hundredths of a second, for one request or for several. That matters only
when replies are fast, so a slow judge gets none of these.
"""

import time
from collections import deque
from dataclasses import dataclass

from judging.worker.cache_use import Caching
from judging.worker.reserve_requests import Request

_FAST_REPLY_SECONDS = 4
# Reserve what will be sent in this time, but for no more than this share of the slots.
_AHEAD_SECONDS = 0.8
_LARGEST_SHARE = 0.75
# After this long a request is given back, since its lease or its job may have ended.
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
        share = _AHEAD_SECONDS / max(self.reply_seconds, _AHEAD_SECONDS / _LARGEST_SHARE)
        return max(0, int(share * (leases - len(self))) - len(self))

    def add(self, ready: Ready) -> None:
        self._ready.append(ready)

    def take(self) -> Ready | None:
        return self._ready.popleft() if self._ready else None

    @property
    def job_ids(self) -> set[int]:
        return {each.request.materials.job.pk for each in self._ready}

    @property
    def is_stale(self) -> bool:
        oldest = min((each.since for each in self._ready), default=float("inf"))
        return time.monotonic() - oldest > _LONGEST_WAIT_SECONDS
