"""Releasing a draft of the claims, and moving the boards to that new version."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet

from judging import audit, benchmarks, claimsets, jobs
from judging.core.claim_diff import changes
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import storable
from judging.models import UNANSWERED, Benchmark, ClaimSet, Job, Verdict
from leaderboard.access import Viewer
from leaderboard.boards import boards_for_uploads, ensure_board, listed_scores
from leaderboard.entries import jobs_of, judgeable, start_judging
from leaderboard.human_recall.figures import carry_rounds
from leaderboard.models import Board, Entry, Score
from leaderboard.scores.rescore import rescore
from leaderboard.workflow import second_opinion_jobs, switch_judge
from leaderboard.workflow.carry_over import carry, claims_to_carry
from leaderboard.workflow.judge_draft import awaited as awaited
from leaderboard.workflow.judge_draft import carried_boards as carried_boards
from leaderboard.workflow.judge_draft import keep_up as keep_up
from leaderboard.workflow.judge_draft import queue
from leaderboard.workflow.publish import advance
from leaderboard.workflow.successor import keep_recorded
from leaderboard.workflow.unsent_changes import share_verdicts

STALE_DRAFT = "The draft has changed since you opened this page. Reload it and check the draft."


@dataclass(frozen=True)
class Move:
    """An entry's score before and after a release. `after` is None if it has no new score."""

    before: Score
    after: Score | None

    @property
    def places_gained(self) -> int:
        return self.before.ahead - self.after.ahead if self.after else 0

    @property
    def recall_gained(self) -> float | None:
        return self.after.mean_recall - self.before.mean_recall if self.after else None


def followers(board: Board) -> QuerySet[Entry]:
    """The entries that are judged, or being judged, for the board, but are not listed on it."""
    opened = board.claim_set.jobs.filter(Job.on_board_of(board.judge), is_local=False)
    active = opened.exclude(state=Job.State.CANCELLED)
    entries = judgeable(board.claim_set.benchmark).filter(
        Q(pk__in=board.scores.values("entry")) | Q(runs__book__jobs__in=active)
    )
    return entries.exclude(pk__in=board.scores.filter(is_listed=True).values("entry")).distinct()


def unanswered(board: Board, draft: ClaimSet) -> QuerySet[Verdict]:
    """The cells that the judge did not answer. Each needs a ruling before the release."""
    return (
        Verdict.objects.filter(
            UNANSWERED,
            book__run__entry__in=awaited(board, draft),
            claim__listings__claim_set=draft,
            judge=board.judge,
        )
        .select_related("book", "claim")
        .defer("book__text")
    )


@transaction.atomic
def judge_changes(draft: ClaimSet, by: Viewer) -> None:
    """Judge the published entries on the draft's new claims. This approves the cost."""
    benchmark = draft.benchmark
    by.require_maintainer(benchmark)
    lock_draft(draft)
    audit.record(
        "claimset.judging_started", draft, benchmark=benchmark, actor=by.user, version=draft.version
    )
    share_verdicts(draft)
    for board in carried_boards(benchmark):
        next_board = ensure_board(draft, board.judge)
        keep_recorded(next_board)
        queue(awaited(board, draft), next_board)


def moves(board: Board, draft: ClaimSet) -> list[Move]:
    """How the board would change, in its new order. Use it once every entry has a new score."""
    next_board = draft.boards.filter(judge=board.judge).first()
    after = {score.entry_id: score for score in listed_scores(next_board)} if next_board else {}
    before = listed_scores(board).select_related("entry")
    found = [Move(score, after.get(score.entry_id)) for score in before]
    return sorted(found, key=lambda move: move.after.ahead if move.after else len(found))


def obstacle(draft: ClaimSet) -> str:
    """A message that says why the draft cannot be released yet; "" if it can."""
    latest = claimsets.current(draft.benchmark)
    if not claimsets.is_intact(draft):
        return "The draft's claims no longer match their digest. Discard it and start again."
    if latest and latest.digest == draft.digest and not changes(latest.tagged, draft.tagged):
        return f"The draft does not differ from version {latest.version}."
    for board in carried_boards(draft.benchmark):
        if count := awaited(board, draft).count():
            subject = "1 published entry has" if count == 1 else f"{count} published entries have"
            return f"{subject} no score on the draft yet under {board.judge.name}."
    return ""


@transaction.atomic
def release(draft: ClaimSet, by: Viewer, erratum: str = "", *, carry_over: bool = False) -> None:
    """Make the draft the current version. After the first, each needs a public erratum.

    With `carry_over`, claims whose evidence alone changed keep their verdicts, and every board
    of the current version moves, even if its judge cannot run.
    """
    benchmark = draft.benchmark
    by.require_maintainer(benchmark)
    lock_draft(draft)
    is_first = claimsets.current(benchmark) is None
    draft.erratum = storable(erratum).strip()
    if not (is_first or draft.erratum):
        raise InputError("Say what was wrong and what has changed.", place="erratum")
    carried = carried_boards(benchmark)
    share_verdicts(draft)
    moving = _carry_verdicts(draft) if carry_over else carried
    if cause := obstacle(draft):
        raise Conflict(cause)
    _drop_boards(draft.boards.exclude(judge__in=[board.judge for board in moving]))
    claimsets.release(draft, actor=by.user)
    benchmark.refresh_from_db()
    if is_first and benchmark.first_judge:
        switch_judge.make_official(benchmark, benchmark.first_judge, by, approved=False)
    for board in moving:
        moved = ensure_board(draft, board.judge)
        _pass_roles(board, moved)
        if board in carried:
            keep_recorded(moved)
        for entry in followers(board) if board in carried else ():
            _follow(entry, board, moved)
    second_opinion_jobs.follow_release(draft, moving)
    # A choice that did not move to the new version would keep visitors on the old claims.
    earlier = Board.objects.filter(claim_set__benchmark=benchmark).exclude(claim_set=draft)
    earlier.update(is_chosen=False)
    boards_for_uploads(draft)
    advance(benchmark)


def discard(benchmark: Benchmark) -> None:
    """Drop the draft, if there is one, with its boards. Call under the benchmark's lock."""
    if draft := claimsets.open_draft(benchmark):
        _drop_boards(draft.boards.all())
        claimsets.discard_draft(benchmark)


def lock_draft(draft: ClaimSet) -> None:
    benchmarks.lock(draft.benchmark)
    if claimsets.open_draft(draft.benchmark) != draft:
        raise Conflict(STALE_DRAFT)


def _drop_boards(boards: QuerySet[Board]) -> None:
    for board in boards:
        for job in board.claim_set.jobs.filter(
            Job.on_board_of(board.judge), books__is_scratch=False
        ):
            jobs.cancel(job)
        board.delete()


def _carry_verdicts(draft: ClaimSet) -> list[Board]:
    if not (pairs := claims_to_carry(draft)):
        raise Conflict("Verdicts carry over only where evidence alone has changed in the claims.")
    boards = list(claimsets.require_current(draft.benchmark).boards.select_related("judge"))
    carry(pairs, boards, draft)
    carry_rounds(claimsets.require_current(draft.benchmark), draft)
    return boards


def _pass_roles(old: Board, new: Board) -> None:
    """The old board keeps `is_official`, as a record of what it was for its version."""
    new.is_official, new.is_successor = old.is_official, old.is_successor
    new.is_chosen = old.is_chosen
    old.is_successor = old.is_chosen = False
    for board in (old, new):
        board.save(update_fields=["is_official", "is_successor", "is_chosen"])


def _follow(entry: Entry, old: Board, new: Board) -> None:
    """Move unfinished work to the new version. Unapproved judging stays unapproved."""
    earlier = jobs_of(entry).filter(Job.on_board_of(old.judge))
    was_approved = earlier.filter(approved_at__isnull=False).exists()
    for job in earlier.filter(state__in=Job.UNFINISHED):
        jobs.cancel(job)
    if not rescore(entry, new):
        priority = Job.Priority.BACKGROUND if entry.is_published else Job.Priority.SUBMISSION
        approved = was_approved or entry.scores.filter(board=old).exists()
        start_judging(entry, new, approved=approved, priority=priority)
