"""Replacing or detaching an entry's judge record. The caller decides who may, and logs it."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError, QuerySet
from django.utils import timezone

from judging import audit, benchmarks, claimsets, jobs
from judging.core.errors import Conflict, InputError
from judging.models import Judge, Ruling, Verdict, Vote
from leaderboard.boards import boards_in_use
from leaderboard.entries import has_books
from leaderboard.importing.records import read_for, store_record
from leaderboard.ledger.record import changed_votes
from leaderboard.models import Board, Entry, RecordChange, Score
from leaderboard.scores import standings
from leaderboard.workflow.publish import advance

_NEW_CELL: dict[str, Any] = {
    "value": "",
    "job": None,
    "decided_at": None,
}
_NEW_CELL |= dict.fromkeys(("is_unanswered", "is_carried", "lacks_quote", "is_at_odds"), False)


def recorded_scores(entry: Entry) -> list[Score]:
    """The entry's newest score from each judge whose record it has."""
    scores = entry.scores.filter(basis=Score.Basis.REVIEWED, board__judge__kind=Judge.Kind.IMPORTED)
    released = scores.exclude(board__claim_set__released_at=None).select_related("board__judge")
    newest = {s.board.judge_id: s for s in released.order_by("board__claim_set__version")}
    return [score for score in newest.values() if score.judged_where != "here"]


@transaction.atomic
def replace_record(
    entry: Entry, data: bytes, name: str, reason: str
) -> tuple[Board, RecordChange | None]:
    """Like `attach_record`, but other votes may be there already. Rulings and appeals stay.

    There is no change if nothing that was there differs.
    """
    benchmarks.lock(entry.benchmark)
    board, judging = read_for(entry, data, name)
    record = judging.results.record
    names = dict(zip((book.pk for book in entry.books), record.books, strict=True))
    cells = _cells(entry, board.judge).filter(claim__in=board.claim_set.claims)
    changed = [
        cell.pk
        for cell in cells.select_related("claim").prefetch_related("votes")
        if (cast := [vote.value for vote in cell.votes.all()]) or cell.is_unanswered
        if cast != record.votes(names[cell.book_id], cell.claim.code)
    ]
    change = clear_cells(entry, board.judge, changed, reason) if changed else None
    store_record(entry, board, judging)
    return board, change


def clear_cells(entry: Entry, judge: Judge, cell_ids: list[int], reason: str) -> RecordChange:
    """Keep what the record said, and empty these cells for the votes that replace it."""
    _require_recorded(entry, judge, Verdict.objects.filter(pk__in=cell_ids))
    change = _keep(entry, judge, reason, is_detached=False)
    Vote.objects.filter(verdict__in=cell_ids).delete()
    Verdict.objects.filter(pk__in=cell_ids).update(**_NEW_CELL)
    return change


@transaction.atomic
def detach_record(entry: Entry, judge_name: str, reason: str) -> RecordChange:
    """Take the entry off the judge's boards, with the rulings and appeals on those verdicts."""
    benchmark = entry.benchmark
    benchmarks.lock(benchmark)
    judges = {score.board.judge.name: score.board.judge for score in recorded_scores(entry)}
    if judge_name not in judges:
        cause = f"This submission has no record from {judge_name!r}."
        raise InputError(f"{cause} Its records: {', '.join(judges) or 'none'}.", place="judge")
    judge = judges[judge_name]
    cells, scores = _cells(entry, judge), entry.scores.filter(board__judge=judge)
    _require_recorded(entry, judge, cells)
    others = entry.scores.filter(board__is_only_second_opinion=False).exclude(board__judge=judge)
    if entry.is_published and not others.exists():
        raise Conflict(
            "This is the only score of a published entry. Replace the record, attach another "
            "judge's record first, or reject the entry."
        )
    change = _keep(entry, judge, reason, is_detached=True)
    # The team has seen this score, so its quota stays used. The next score is announced again.
    told = Entry.objects.filter(pk=entry.pk, judged_board__judge=judge)
    told.filter(charged_at=None).update(charged_at=timezone.now())
    told.update(judged_board=None)
    for score in scores:
        standings.set_listed(score, False)
        score.delete()
    cells.delete()
    changed_votes(entry, judge)
    _judge_here_or_tidy(entry, judge)
    benchmarks.touch(benchmark)
    advance(benchmark)
    return change


def _cells(entry: Entry, judge: Judge) -> QuerySet[Verdict]:
    return Verdict.objects.filter(book__run__entry=entry, judge=judge)


def _require_recorded(entry: Entry, judge: Judge, cells: QuerySet[Verdict]) -> None:
    """Judging that was stopped half way gave no score, so a record may take its place."""
    has_score = entry.scores.filter(board__judge=judge).exclude(continued="").exists()
    if has_score and cells.exclude(job=None).exists():
        raise Conflict(
            "These verdicts were judged on this site, so they cannot be replaced or detached. "
            "To correct one, rule on it in review."
        )


def _keep(entry: Entry, judge: Judge, reason: str, *, is_detached: bool) -> RecordChange:
    was_public = entry.published_at is not None
    if was_public or reason.strip():
        reason = audit.public_reason(reason, "Changing a published record", entry.benchmark)
    earlier: dict[str, dict[str, Any]] = defaultdict(dict)
    labels = {book.pk: book.label for book in entry.books}
    cells, by_id = _cells(entry, judge), dict[int, dict[str, list[Any]]]()
    for pk, book_id, code in cells.values_list("pk", "book", "claim__code"):
        by_id[pk] = earlier[labels[book_id]][code] = {"votes": [], "rulings": []}
    votes = Vote.objects.filter(verdict__in=cells)
    for pk, value, score in votes.values_list("verdict", "value", "score"):
        by_id[pk]["votes"].append(value)
        if score is not None:
            by_id[pk].setdefault("scores", []).append(score)
    for pk, value in Ruling.objects.filter(verdict__in=cells).values_list("verdict", "value"):
        by_id[pk]["rulings"].append(value)
    last = next((s for s in recorded_scores(entry) if s.board.judge == judge), None)
    return RecordChange.objects.create(
        entry=entry,
        judge_name=judge.name,
        is_detached=is_detached,
        reason=reason.strip(),
        was_public=was_public,
        earlier_recall=last.mean_recall if last else None,
        earlier_by_score=bool(last and last.by_score),
        earlier_cells=earlier,
    )


def _judge_here_or_tidy(entry: Entry, judge: Judge) -> None:
    """A board, or a judge, that only this record had made goes with it."""
    benchmark = entry.benchmark
    if board := boards_in_use(claimsets.current(benchmark)).filter(judge=judge).first():
        if entry.state in Entry.LIVE and has_books(entry):
            jobs.open_job(board.claim_set, board.runner, entry.books, continues=judge)
    elif not benchmark.takeovers.filter(imported=judge).exists():
        judge.boards.filter(claim_set__benchmark=benchmark, scores=None).delete()
        with suppress(ProtectedError):
            judge.delete()
