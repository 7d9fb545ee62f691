"""Differences in what is computed, and so can be rebuilt: scores and ranks."""

import math
from collections import Counter
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Q, QuerySet

from judging import benchmarks
from judging.models import Job
from leaderboard.core.stats import ranks
from leaderboard.models import Board, Entry, Score
from leaderboard.scores import standings
from leaderboard.scores.rescore import compute, rescore
from leaderboard.workflow.publish import advance


def in_boards(checked: Counter[str]) -> Iterator[str]:
    for board in _boards():
        place = f"{board.claim_set.benchmark}, {board}"
        for entry in _entries_on(board).iterator():
            checked["scores"] += 1
            for difference in _in_score(entry, board):
                yield f"{place}, entry {entry.reference}: {difference}."
        for difference in _in_ranks(board):
            yield f"{place}: {difference}."


def rebuild() -> None:
    for board in _boards():
        with transaction.atomic():
            benchmarks.lock(board.claim_set.benchmark)
            for entry in list(_entries_on(board)):
                if not rescore(entry, board, rank=False):
                    board.scores.filter(entry=entry).delete()
            standings.rerank(board)
            benchmarks.touch(board.claim_set.benchmark)
            advance(board.claim_set.benchmark)


def _boards() -> QuerySet[Board]:
    released = Board.objects.exclude(claim_set__released_at=None)
    return released.select_related("judge", "claim_set__benchmark").order_by("pk")


def _entries_on(board: Board) -> QuerySet[Entry]:
    """The entries that have a score on the board, or whose judging for it has finished."""
    entries = Entry.objects.filter(benchmark=board.claim_set.benchmark_id)
    if board.judge.is_imported:
        due = entries.filter(runs__book__verdicts__judge=board.judge_id)
    else:
        done = Job.objects.filter(claim_set=board.claim_set_id, judge=board.judge_id)
        due = entries.filter(runs__book__jobs__in=done.filter(state=Job.State.DONE, is_local=False))
    return entries.filter(Q(pk__in=due.values("pk")) | Q(pk__in=board.scores.values("entry")))


def _in_score(entry: Entry, board: Board) -> Iterator[str]:
    computed = compute(entry, board)
    stored = {score.basis: score for score in board.scores.filter(entry=entry)}
    if stored and not computed:
        yield "it has a score, though a cell has no verdict"
    for basis, fields in computed.items():
        if (score := stored.get(basis)) is None:
            yield f"its {basis} score is missing"
            continue
        for name, value in fields.items():
            if not _same(kept := getattr(score, name), value):
                both = f"is {kept}, not {value}" if not isinstance(value, list) else "differs"
                yield f"{name} of its {basis} score {both}"
        if score.is_listed != entry.is_published:
            listed = "listed" if score.is_listed else "not listed"
            yield f"it is {entry.state}, but its {basis} score is {listed}"


def _same(kept: object, value: object) -> bool:
    if isinstance(kept, float) and isinstance(value, float):
        return math.isclose(kept, value, abs_tol=1e-12)
    return kept == value


def _in_ranks(board: Board) -> Iterator[str]:
    for basis in Score.Basis:
        listed = list(board.scores.filter(basis=basis, is_listed=True))
        for score, standing in zip(listed, ranks.standings([s.tally for s in listed]), strict=True):
            if score.standing != standing:
                yield f"the {basis} rank of entry {score.entry.reference} is out of date"
        if basis == Score.Basis.REVIEWED and len(listed) != board.entry_count:
            yield f"it counts {board.entry_count} entries, but lists {len(listed)}"
