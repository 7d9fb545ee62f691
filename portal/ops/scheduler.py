"""Celery's scheduler waits for a time of day, so it stops when the clock is set back."""

import time
from collections import defaultdict
from typing import Any

from celery import beat


class SteadyScheduler(beat.Scheduler):  # type: ignore[misc]
    """Counts each task's interval on the monotonic clock."""

    def setup_schedule(self) -> None:
        self.merge_inplace(self.app.conf.beat_schedule)
        self._due_at: dict[str, float] = defaultdict(float)

    def tick(self, *_: Any, **__: Any) -> float:
        """Send the tasks that are due, and return the seconds until the next."""
        for name, entry in self.schedule.items():
            if self._due_at[name] <= time.monotonic():
                self._due_at[name] = time.monotonic() + entry.schedule.seconds
                self.apply_entry(entry, producer=self.producer)
        return max(0.0, min(self._due_at.values()) - time.monotonic())
