"""The state of a submission as people see it."""

from dataclasses import dataclass

from judging.core.humanize import counted
from judging.models import Job, Verdict
from leaderboard.boards import deciding_board, score_of
from leaderboard.entries import job_on
from leaderboard.models import Board, Entry, Score


@dataclass(frozen=True)
class Status:
    # waiting, judging, paused, judged, published, rejected or withdrawn
    name: str
    reason: str
    board: Board | None
    job: Job | None
    # Show it only where `Viewer.sight(entry).scores` allows.
    score: Score | None


def status_of(entry: Entry) -> Status:
    board = deciding_board(entry)
    # The job is read first: a finished job's score is then certain to be seen.
    job = job_on(entry, board) if board else None
    score = score_of(entry, board) if board else None
    name, reason = _describe(entry, job, score)
    return Status(name, reason, board, job, score)


def _describe(entry: Entry, job: Job | None, score: Score | None) -> tuple[str, str]:
    if entry.state != Entry.State.RECEIVED:
        return entry.state, entry.state_reason
    if score is not None:
        if entry.checked_at is None:
            return "judging", "Every cell is judged; the upload checks are still running."
        return "judged", ""
    if job is None or job.state == Job.State.CANCELLED:
        return "waiting", "The maintainers have yet to have these books judged."
    if job.state == Job.State.WAITING:
        return "waiting", "Judging costs money, so a maintainer approves it first."
    if job.state == Job.State.PAUSED:
        return "paused", job.pause_reason
    if job.state == Job.State.DONE:
        cells = Verdict.objects.filter(book__run__entry=entry, judge=job.judge_id)
        open_cells = cells.filter(claim__in=job.claim_set.claims, value="", ruled_value="")
        if count := open_cells.filter(is_unanswered=True).count():
            declined = counted(count, "cell")
            return "paused", f"The judge would not answer {declined}; a maintainer will rule."
    return "judging", ""
