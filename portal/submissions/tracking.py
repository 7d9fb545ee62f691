"""Where a submission stands, in words for whoever is waiting on it."""

from dataclasses import dataclass

from judging.core.checks.canary import find_canary
from judging.models import Benchmark, Job
from judging.progress import Progress, of_job
from leaderboard.access import Viewer
from leaderboard.blinding import mask_seen_by
from leaderboard.models import Entry
from leaderboard.status import Status, status_of
from portal.ops.heartbeat import live_workers

UNFINISHED = ("waiting", "judging", "paused")
_NO_WORKER = "No worker is running just now. Nothing is lost: judging goes on when one is back."


@dataclass(frozen=True)
class Tracking:
    status: Status
    reason: str
    progress: Progress | None

    @property
    def is_unfinished(self) -> bool:
        return self.status.name in UNFINISHED


def track(viewer: Viewer, entry: Entry) -> Tracking:
    status = status_of(entry)
    job = status.job if status.name in UNFINISHED else None
    reason = tellable(status.reason, entry.benchmark)
    if reason:
        reason = mask_seen_by(viewer, entry).apply(reason)
    elif status.name == "judging" and not live_workers():
        reason = _NO_WORKER
    is_underway = job is not None and job.state != Job.State.CANCELLED
    return Tracking(status, reason, of_job(job) if job and is_underway else None)


def tellable(reason: str, benchmark: Benchmark) -> str:
    """A reason that staff typed, unless they pasted the canary into it."""
    return "(withheld)" if find_canary(reason, benchmark.canary) else reason
