"""Undoing a rejection or a withdrawal. `portal.submissions.undo` adds the rules for a team."""

from django.db import transaction

from judging import claimsets, jobs
from judging.core.errors import Conflict
from judging.core.humanize import counted
from judging.enqueue import wake
from judging.models import Job
from leaderboard import entries
from leaderboard.access import Viewer
from leaderboard.boards import boards_for_uploads, counting_boards
from leaderboard.models import Board, Entry
from leaderboard.scores.rescore import rescore
from leaderboard.workflow.judge_draft import keep_up
from leaderboard.workflow.publish import advance, change_state, lock_entry
from leaderboard.workflow.status import CANNOT_BE_SCORED


def obstacle(entry: Entry) -> str:
    """Why nobody can reinstate the entry; "" if a maintainer can."""
    if entry.state in Entry.LIVE:
        return "This submission is not rejected or withdrawn, so there is nothing to undo."
    if entry.deleted_at:
        return "The team has deleted this submission's files, so it cannot be reinstated."
    if not (entry.published_at or entries.has_books(entry) or has_counting_score(entry)):
        return CANNOT_BE_SCORED
    # The number of runs can change while no entry is live.
    has_fixed_runs = entry.benchmark.has_books and not entry.is_imported
    if has_fixed_runs and (runs := entry.runs.count()) != entry.benchmark.run_count:
        return (
            f"This submission has {counted(runs, 'run')}, and the benchmark now asks for "
            f"{entry.benchmark.run_count}, so it cannot be reinstated. The team can submit again."
        )
    return ""


def has_counting_score(entry: Entry) -> bool:
    return entry.scores.filter(board__in=counting_boards(entry.benchmark)).exists()


@transaction.atomic
def reinstate(entry: Entry, by: Viewer, reason: str = "", *, by_team: bool = False) -> None:
    """Put the entry back where it was: on the board, in review, or with its judge."""
    if by_team:
        by.require_owner(entry)
    else:
        by.require_maintainer(entry.benchmark)
    lock_entry(entry)
    if cause := obstacle(entry):
        raise Conflict(cause)
    # The claims or the judge may have changed in the meantime.
    for board in boards_for_uploads(claimsets.require_current(entry.benchmark)):
        if not rescore(entry, board) and entries.has_books(entry):
            _continue_judging(entry, board)
    state = Entry.State.PUBLISHED if entry.published_at else Entry.State.RECEIVED
    action = "entry.withdrawal_undone" if by_team else "entry.reinstated"
    change_state(entry, state, by, reason, action=action)
    if entry.is_published:
        keep_up(entry)
    if entry.checked_at is None:
        wake("leaderboard.tasks.screen", str(entry.pk))
    advance(entry.benchmark)
    lock_entry(entry)  # reload the entry, which may be published now


def _continue_judging(entry: Entry, board: Board) -> None:
    job = entries.job_on(entry, board)
    if job is None or job.judge != board.runner:
        # As at a release, an approval carries over to a new version. A new judge needs its own.
        approved = entries.jobs_of(entry).filter(judge=board.runner).exclude(approved_at=None)
        priority = Job.Priority.BACKGROUND if entry.published_at else Job.Priority.SUBMISSION
        entries.start_judging(entry, board, approved=approved.exists(), priority=priority)
    elif job.state == Job.State.CANCELLED:
        jobs.reopen(job)
