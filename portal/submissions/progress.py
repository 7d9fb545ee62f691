"""A submission's status and progress, for the people who are waiting for it."""

from dataclasses import dataclass, replace

from judging.core.checks.canary import find_canary
from judging.models import Benchmark, Job
from judging.progress import Progress, of_job
from leaderboard.access import Viewer
from leaderboard.display.name_mask import mask_seen_by
from leaderboard.models import Entry
from leaderboard.workflow.status import Status, status_of
from portal.ops.monitoring.heartbeat import live_workers

MAX_REASON = 2000
UNFINISHED = ("waiting", "judging", "paused")
_NO_WORKER = "No worker is running. Nothing is lost: judging continues when a worker starts."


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
    progress = None
    if status.name in UNFINISHED and status.job and status.job.state != Job.State.CANCELLED:
        progress = of_job(status.job)
    if status.name == "judging" and not live_workers():
        return Tracking(status, _NO_WORKER, progress and replace(progress, seconds_left=None))
    # A reason that the team typed can identify the team, even with its names masked.
    if status.name == Entry.State.WITHDRAWN and not viewer.sight(entry).private:
        return Tracking(status, "", None)
    reason = tellable(status.reason, entry.benchmark)
    return Tracking(status, reason and mask_seen_by(viewer, entry).apply(reason), progress)


def tellable(reason: str, benchmark: Benchmark) -> str:
    """A reason that staff typed, unless they pasted the canary into it."""
    return "(withheld)" if find_canary(reason, benchmark.canary) else reason
