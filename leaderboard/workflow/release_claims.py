"""Carrying a benchmark's boards to a new version of its claims.

While the version is a draft, the published entries are judged on its new claims, so that ranks can
be compared. Everything else moves when it is released.
"""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet

from judging import audit, benchmarks, claimsets, jobs
from judging.core.claim_diff import changes
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import storable
from judging.models import Benchmark, ClaimSet, Job, Judge, Verdict
from leaderboard.access import Viewer
from leaderboard.boards import boards_for_uploads, ensure_board, listed_scores
from leaderboard.entries import jobs_of, start_judging
from leaderboard.models import Board, Entry, Score
from leaderboard.scores.rescore import rescore
from leaderboard.workflow import switch_judge
from leaderboard.workflow.publish import publish_if_automatic

STALE_DRAFT = "The draft has changed since you opened this page. Look at it again."


@dataclass(frozen=True)
class Move:
    """A published entry before and after. It has no `after` if it stays behind."""

    before: Score
    after: Score | None

    @property
    def places_gained(self) -> int:
        return self.before.ahead - self.after.ahead if self.after else 0

    @property
    def recall_gained(self) -> float | None:
        return self.after.mean_recall - self.before.mean_recall if self.after else None


def carried_boards(benchmark: Benchmark) -> list[Board]:
    """The boards in use, which follow the claims. Imported and former judges' boards stay."""
    in_use = Q(is_official=True) | Q(is_successor=True) | Q(judge__kind=Judge.Kind.OFFLINE)
    boards = Board.objects.filter(in_use, claim_set=claimsets.current(benchmark))
    return list(
        boards.exclude(judge__kind=Judge.Kind.IMPORTED)
        .select_related("judge", "claim_set__benchmark")
        .order_by("-is_official", "-is_successor")
    )


def awaited(board: Board, draft: ClaimSet) -> QuerySet[Entry]:
    """The board's published entries that have books, but as yet no score on the draft."""
    scored = Score.objects.filter(board__claim_set=draft, board__judge=board.judge)
    listed = board.scores.filter(is_listed=True)
    entries = switch_judge.judgeable(draft.benchmark).filter(pk__in=listed.values("entry"))
    return entries.exclude(pk__in=scored.values("entry"))


def followers(board: Board) -> QuerySet[Entry]:
    """The entries that are judged, or being judged, for the board, but are not listed on it."""
    opened = board.claim_set.jobs.filter(judge=board.judge, is_local=False)
    in_hand = opened.exclude(state=Job.State.CANCELLED)
    entries = switch_judge.judgeable(board.claim_set.benchmark).filter(
        Q(pk__in=board.scores.values("entry")) | Q(runs__book__jobs__in=in_hand)
    )
    return entries.exclude(pk__in=board.scores.filter(is_listed=True).values("entry")).distinct()


def unanswered(board: Board, draft: ClaimSet) -> QuerySet[Verdict]:
    """The cells that the judge would not answer, and that a ruling must settle before release."""
    return (
        Verdict.objects.filter(
            book__run__entry__in=awaited(board, draft),
            claim__listings__claim_set=draft,
            judge=board.judge,
            is_unanswered=True,
            value="",
            ruled_value="",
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
    for board in carried_boards(benchmark):
        _queue(awaited(board, draft), ensure_board(draft, board.judge))


def keep_up(entry: Entry) -> None:
    """An entry published while a draft is being judged is judged for it too."""
    draft = claimsets.open_draft(entry.benchmark)
    if draft is None:
        return
    for board in carried_boards(entry.benchmark):
        if next_board := draft.boards.filter(judge=board.judge).first():
            _queue(awaited(board, draft).filter(pk=entry.pk), next_board)


def moves(board: Board, draft: ClaimSet) -> list[Move]:
    """How the board would change, in its new order. Meaningful once no entry is awaited."""
    next_board = draft.boards.filter(judge=board.judge).first()
    after = {score.entry_id: score for score in listed_scores(next_board)} if next_board else {}
    before = listed_scores(board).select_related("entry")
    found = [Move(score, after.get(score.entry_id)) for score in before]
    return sorted(found, key=lambda move: move.after.ahead if move.after else len(found))


def obstacle(draft: ClaimSet) -> str:
    """A sentence on why the draft cannot be released yet; "" if it can."""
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
def release(draft: ClaimSet, by: Viewer, erratum: str = "") -> None:
    """Make the draft the current version. After the first, each needs a public erratum."""
    benchmark = draft.benchmark
    by.require_maintainer(benchmark)
    lock_draft(draft)
    is_first = claimsets.current(benchmark) is None
    draft.erratum = storable(erratum).strip()
    if not (is_first or draft.erratum):
        raise InputError("Say what was wrong and what has changed.", place="erratum")
    if cause := obstacle(draft):
        raise Conflict(cause)
    carried = carried_boards(benchmark)
    _drop_boards(draft.boards.exclude(judge__in=[board.judge for board in carried]))
    claimsets.release(draft, actor=by.user)
    benchmark.refresh_from_db()
    if is_first and benchmark.first_judge:
        switch_judge.make_official(benchmark, benchmark.first_judge, by, approved=False)
    for board in carried:
        _carry(board, ensure_board(draft, board.judge))
    boards_for_uploads(draft)
    switch_judge.switch_if_ready(benchmark)
    for entry in benchmark.entries.filter(state=Entry.State.RECEIVED):
        publish_if_automatic(entry)


def discard(benchmark: Benchmark) -> None:
    """Drop the draft, if there is one, with its boards. The caller holds the benchmark's lock."""
    if draft := claimsets.open_draft(benchmark):
        _drop_boards(draft.boards.all())
        claimsets.discard_draft(benchmark)


def lock_draft(draft: ClaimSet) -> None:
    benchmarks.lock(draft.benchmark)
    if claimsets.open_draft(draft.benchmark) != draft:
        raise Conflict(STALE_DRAFT)


def _queue(entries: QuerySet[Entry], board: Board) -> None:
    for entry in entries:
        start_judging(entry, board, approved=True, priority=Job.Priority.BACKGROUND)


def _drop_boards(boards: QuerySet[Board]) -> None:
    for board in boards:
        for job in board.claim_set.jobs.filter(judge=board.judge, books__is_scratch=False):
            jobs.cancel(job)
        board.delete()


def _carry(old: Board, new: Board) -> None:
    """The old board keeps `is_official`, as a record of what it was for its version."""
    new.is_official, new.is_successor = old.is_official, old.is_successor
    new.is_chosen = old.is_chosen
    old.is_successor = old.is_chosen = False
    for board in (old, new):
        board.save(update_fields=["is_official", "is_successor", "is_chosen"])
    for entry in followers(old):
        _follow(entry, old, new)


def _follow(entry: Entry, old: Board, new: Board) -> None:
    """Move unfinished work to the new version. Judging that awaited approval still does."""
    earlier = jobs_of(entry).filter(judge=old.judge)
    was_approved = earlier.filter(approved_at__isnull=False).exists()
    for job in earlier.filter(state__in=Job.UNFINISHED):
        jobs.cancel(job)
    if not rescore(entry, new):
        priority = Job.Priority.BACKGROUND if entry.is_published else Job.Priority.SUBMISSION
        approved = was_approved or entry.scores.filter(board=old).exists()
        jobs.open_job(new.claim_set, new.judge, entry.books, approved=approved, priority=priority)
