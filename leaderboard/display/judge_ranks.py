"""Each entry's score and rank under every judge, for the page and the API.

It reads only stored scores and ranks, never cells. Rulings are left out, because they are made
under one judge and would hide how the judges themselves differ.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from leaderboard.boards import by_precedence, listed_scores
from leaderboard.core.stats.concordance import Concordance, concordance
from leaderboard.display.board_context import Scene
from leaderboard.models import Board, Entry, Score


class Place(NamedTuple):
    mean_recall: float
    rank: int  # among the entries that this judge has scored


@dataclass(frozen=True)
class Column:
    board: Board
    places: dict[UUID, Place]
    # How many entries the first judge has too, and how far the two agree on their order.
    shared: int
    order: Concordance

    @property
    def entry_count(self) -> int:
        return len(self.places)


def board_of_each_judge(scene: Scene) -> list[Board]:
    """Its board on the scene's version or, if it has none there, its newest."""
    on_version = {b.judge_id: b for b in scene.boards if b.claim_set == scene.board.claim_set}
    boards = [on_version.get(board.judge_id, board) for board in by_precedence(scene.boards)]
    return sorted(boards, key=scene.is_aside)


class JudgeRanks:
    def __init__(self, first: Board, boards: list[Board]) -> None:
        """The other judges are compared with `first`. Those without an entry are left out."""
        others = (board for board in boards if board != first and board.entry_count)
        places = {board: _places(board) for board in (first, *others)}
        self.columns = [_column(board, own, places[first]) for board, own in places.items()]
        # In the first judge's order. The entries that it lacks follow.
        self.entry_ids = list(dict.fromkeys(pk for own in places.values() for pk in own))

    @property
    def cover_same_entries(self) -> bool:
        return all(column.entry_count == len(self.entry_ids) for column in self.columns)

    @property
    def use_same_version(self) -> bool:
        return len({column.board.claim_set_id for column in self.columns}) == 1

    @property
    def comparable(self) -> list[Column]:
        """The other judges that share at least one pair of entries with the first.

        The preview only matches words, so its order is no evidence about real judges.
        """
        return [c for c in self.columns[1:] if c.order.pairs and not c.board.judge.is_offline]

    @property
    def has_other_preview(self) -> bool:
        return any(column.board.judge.is_offline for column in self.columns[1:])

    @property
    def reversing(self) -> list[Column]:
        return [column for column in self.comparable if column.order.reversed]

    def rows(self, entry_ids: Iterable[UUID]) -> list[tuple[Entry, list[Place | None]]]:
        """One page of `entry_ids`, each with its place in every column."""
        wanted = list(entry_ids)
        entries = Entry.objects.in_bulk(wanted)
        return [(entries[pk], [each.places.get(pk) for each in self.columns]) for pk in wanted]


def _places(board: Board) -> dict[UUID, Place]:
    rows = listed_scores(board, Score.Basis.JUDGE).values_list("entry", "mean_recall", "ahead")
    return {entry_id: Place(mean, ahead + 1) for entry_id, mean, ahead in rows}


def _column(board: Board, own: dict[UUID, Place], first: dict[UUID, Place]) -> Column:
    shared = [pk for pk in own if pk in first]
    means = ([places[pk].mean_recall for pk in shared] for places in (first, own))
    return Column(board, own, len(shared), concordance(*means))
