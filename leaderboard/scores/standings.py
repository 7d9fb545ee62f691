"""Keeping the stored ranks up to date. Callers hold the benchmark's lock."""

from django.db.models import F, QuerySet

from leaderboard.core.stats import ranks
from leaderboard.core.stats.scoring import Tally
from leaderboard.models import Board, Score


def _listed(board_id: int, basis: str) -> QuerySet[Score]:
    return Score.objects.filter(board_id=board_id, basis=basis, is_listed=True)


def _tallies(scores: QuerySet[Score]) -> tuple[list[int], list[Tally]]:
    rows = list(scores.values_list("pk", "counts", "run_recalls"))
    return [pk for pk, _, _ in rows], [Tally(counts, len(runs)) for _, counts, runs in rows]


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
    _stand(score, placing.standing)
    score.save(update_fields=["is_listed", "ahead", "better", "worse"])
    if score.basis == Score.Basis.REVIEWED:
        Board.objects.filter(pk=score.board_id).update(entry_count=len(ids) + is_listed)


def rerank(board: Board) -> None:
    """List exactly the published entries, and compute every standing again."""
    board.scores.update(is_listed=False)
    board.scores.filter(entry__state="published").update(is_listed=True)
    known: tuple[list[Tally], list[ranks.Standing]] = ([], [])
    for basis in Score.Basis:
        ids, tallies = _tallies(_listed(board.pk, basis).order_by("entry_id"))
        # Without rulings, both bases give the same ranks.
        if tallies != known[0]:
            known = tallies, ranks.standings(tallies)
        scores = [_stand(Score(pk=pk), at) for pk, at in zip(ids, known[1], strict=True)]
        Score.objects.bulk_update(scores, ["ahead", "better", "worse"], batch_size=100)
    board.entry_count = len(known[0])
    board.save(update_fields=["entry_count"])


def _stand(score: Score, standing: ranks.Standing) -> Score:
    score.ahead, score.better, score.worse = standing.ahead, standing.better, standing.worse
    return score
