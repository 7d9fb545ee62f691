"""Keeping the stored ranks up to date. Callers hold the benchmark's lock."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple
from uuid import UUID

from django.db import connection
from django.db.models import F, Q, QuerySet

from leaderboard.core.stats import ranks
from leaderboard.core.stats.scoring import Tally
from leaderboard.models import Board, Entry, Score

_Key = tuple[int, ...]


def _listed(board_id: int, basis: str) -> QuerySet[Score]:
    return Score.objects.filter(board_id=board_id, basis=basis, is_listed=True)


def _tallies(scores: QuerySet[Score]) -> tuple[list[int], list[Tally]]:
    rows = list(scores.values_list("pk", "counts", "run_recalls", "scale"))
    clusters = scores.values_list("clusters", flat=True).first()  # the same for a whole board
    tallies = [Tally(counts, len(runs), scale, clusters) for _, counts, runs, scale in rows]
    return [pk for pk, *_ in rows], tallies


def _place(score: Score) -> tuple[list[int], ranks.Placing]:
    ids, others = _tallies(_listed(score.board_id, score.basis).exclude(pk=score.pk))
    return ids, ranks.place(score.tally, others)


def would_stand(score: Score) -> ranks.Standing:
    """A score's standing on its board, or the standing that it would have if published."""
    return score.standing if score.is_listed else _place(score)[1].standing


def set_listed(score: Score, is_listed: bool) -> None:
    """Put one score on its board or take it off, in time linear in the board's length."""
    if score.is_listed == is_listed:
        return
    ids, placing = _place(score)
    step = 1 if is_listed else -1
    # An entry that is significantly worse than this one gains a better entry, and vice versa.
    for field, positions in (
        ("ahead", placing.behind),
        ("better", placing.worse),
        ("worse", placing.better),
    ):
        affected = Score.objects.filter(pk__in=[ids[position] for position in positions])
        affected.update(**{field: F(field) + step})
    score.is_listed = is_listed
    score.ahead, score.better, score.worse = astuple(placing.standing)
    score.save(update_fields=["is_listed", "ahead", "better", "worse"])
    if score.basis == Score.Basis.REVIEWED:
        Board.objects.filter(pk=score.board_id).update(entry_count=len(ids) + is_listed)


class Ranker:
    """Ranks each set of tallies once, so a long board can be ranked before the lock is taken."""

    def __init__(self) -> None:
        self._known: dict[tuple[_Key, ...], dict[_Key, ranks.Standing]] = {}

    def standings(self, tallies: list[Tally]) -> list[ranks.Standing]:
        keys = [(tally.runs, tally.scale, *tally.counts) for tally in tallies]
        board = (*sorted(keys), *(tuple(first.clusters or ()) for first in tallies[:1]))
        if board not in self._known:
            self._known[board] = dict(zip(keys, ranks.standings(tallies), strict=True))
        by_key = self._known[board]
        return [by_key[key] for key in keys]

    def prepare(self, coming: Iterable[Score]) -> None:
        """Rank the boards as they will be once these scores are stored."""
        unpublished = Entry.objects.exclude(state=Entry.State.PUBLISHED)
        left_out = set(unpublished.values_list("pk", flat=True))
        boards: dict[tuple[int, str], dict[UUID, Tally]] = defaultdict(dict)
        for score in coming:
            if score.entry_id not in left_out:
                boards[score.board_id, score.basis][score.entry_id] = score.tally
        for board, new in boards.items():
            listed = _listed(*board).only("entry_id", "counts", "run_recalls", "scale", "clusters")
            self.standings(list(({s.entry_id: s.tally for s in listed} | new).values()))


def rerank(board: Board, ranker: Ranker | None = None) -> None:
    """List exactly the published entries, and compute every standing again."""
    published = Q(entry__state=Entry.State.PUBLISHED)
    board.scores.filter(~published, is_listed=True).update(is_listed=False)
    board.scores.filter(published, is_listed=False).update(is_listed=True)
    ranker = ranker or Ranker()  # without rulings, both bases have the same tallies
    # `bulk_update` would take most of the time for which the lock is held.
    update = f"UPDATE {Score._meta.db_table} SET ahead = %s, better = %s, worse = %s WHERE id = %s"
    for basis in Score.Basis:
        ids, tallies = _tallies(_listed(board.pk, basis))
        placed = zip(ids, ranker.standings(tallies), strict=True)
        with connection.cursor() as cursor:
            cursor.executemany(update, [(at.ahead, at.better, at.worse, pk) for pk, at in placed])
    board.entry_count = len(ids)
    board.save(update_fields=["entry_count"])
