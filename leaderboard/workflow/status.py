"""The state of a submission as people see it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F

from judging.core.humanize import counted
from judging.models import UNANSWERED, Job, Verdict
from leaderboard.boards import deciding_boards
from leaderboard.models import Board, Entry, Run, Score

CANNOT_BE_SCORED = (
    "A book was taken down before it was judged, so this submission cannot be scored."
)
_FOR_TASKS = {"judging": "checking", "judged": "scored"}


@dataclass(frozen=True)
class Status:
    # waiting, judging, paused, judged, published, rejected or withdrawn
    name: str
    reason: str
    board: Board | None
    job: Job | None
    # Show it only where `Viewer.sight(entry).scores` allows.
    score: Score | None
    # It can never get a score, because a book that the judge still needs was taken down.
    lacks_a_book: bool = False

    @property
    def label(self) -> str:
        """The name on pages. Nothing is judged on a board of graded tasks."""
        has_books = self.board is None or self.board.claim_set.benchmark.has_books
        return self.name if has_books else _FOR_TASKS.get(self.name, self.name)


def status_of(entry: Entry) -> Status:
    return statuses_of([entry])[0]


def statuses_of(entries: Sequence[Entry]) -> list[Status]:
    """Reads all entries together, so that a long list can show the same status as their pages."""
    boards = deciding_boards(entries)
    # Jobs are read before scores, so that a finished job's score is always seen.
    own_jobs = Job.objects.filter(books__run__entry__in=entries, is_local=False).order_by("pk")
    jobs = {
        (job.entry_id, job.board_judge_id, job.claim_set_id): job
        for job in own_jobs.annotate(entry_id=F("books__run__entry"))
    }
    stored = Score.objects.filter(entry__in=entries, basis=Score.Basis.REVIEWED)
    scores = {(score.entry_id, score.board_id): score for score in stored}
    taken_down = Run.objects.filter(entry__in=entries, book__taken_down_at__isnull=False)
    losses = list(taken_down.values_list("entry", "book"))

    def status(entry: Entry, board: Board | None) -> Status:
        job = jobs.get((entry.pk, board.judge_id, board.claim_set_id)) if board else None
        score = scores.get((entry.pk, board.pk)) if board else None
        if board and score:
            score.board, score.entry = board, entry
        gone = [book for entry_id, book in losses if entry_id == entry.pk]
        if gone and not score and entry.state == Entry.State.RECEIVED and _needs(gone, board):
            reason = f"{CANNOT_BE_SCORED} The team can withdraw it and submit again."
            return Status("paused", reason, board, job, None, lacks_a_book=True)
        return Status(*_describe(entry, job, score), board, job, score)

    return [status(entry, boards[entry]) for entry in entries]


def _needs(book_ids: list[int], board: Board | None) -> bool:
    if board is None:
        return True
    claims = board.claim_set.claims
    cells = Verdict.objects.filter(book__in=book_ids, judge=board.judge_id, claim__in=claims)
    return cells.exclude(value="", ruled_value="").count() < len(book_ids) * len(claims)


def _describe(entry: Entry, job: Job | None, score: Score | None) -> tuple[str, str]:
    if entry.state != Entry.State.RECEIVED:
        return entry.state, entry.state_reason
    if score is not None:
        if entry.checked_at is None and not entry.benchmark.has_books:
            return "judging", "The upload checks are still running."
        if entry.checked_at is None:
            return "judging", "Every cell is judged; the upload checks are still running."
        return "judged", ""
    if job is None or job.state == Job.State.CANCELLED:
        return "waiting", "The maintainers have not started judging these books yet."
    if job.state == Job.State.WAITING:
        return "waiting", "Judging costs money, so a maintainer approves it first."
    if job.state == Job.State.PAUSED:
        return "paused", job.pause_reason
    if job.state == Job.State.DONE:
        cells = Verdict.objects.filter(book__run__entry=entry, judge=job.board_judge_id)
        if count := cells.filter(UNANSWERED, claim__in=job.claim_set.claims).count():
            declined = counted(count, "cell")
            return "paused", f"The judge did not answer {declined}. A maintainer will decide."
    return "judging", ""
