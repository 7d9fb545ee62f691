"""An entry's cells under the names that a design uses, and the judges that decided all of them."""

from collections.abc import Callable

from judging.models import ClaimSet, Judge, Verdict
from leaderboard.boards import by_precedence, released_boards
from leaderboard.core.export_format.additions import book_name
from leaderboard.core.human_recall.design import Cell, Groups, grouped
from leaderboard.models import Entry

CellIds = tuple[int, int]  # of its book and its claim


def cells_of(entry: Entry, claim_set: ClaimSet) -> dict[CellIds, Cell]:
    runs = entry.runs.values_list("book", "number")
    return {
        (book_id, claim.pk): (book_name(number), claim.code)
        for book_id, number in runs
        for claim in claim_set.claims
    }


def judges_of(entry: Entry, claim_set: ClaimSet) -> list[Judge]:
    """Those that gave it a score on this version, beginning with that of the board shown first."""
    scored = set(entry.scores.filter(board__claim_set=claim_set).values_list("board", flat=True))
    boards = [board for board in released_boards(claim_set.benchmark) if board.pk in scored]
    return [board.judge for board in by_precedence(boards)]


def groups_by(
    judge: Judge, cells: dict[CellIds, Cell], group: Callable[[str, bool], str]
) -> Groups:
    """By the judge's own votes, without rulings."""
    verdicts = Verdict.objects.filter(judge=judge, book__in={book for book, _ in cells})
    rows = verdicts.values_list("book", "claim", "value", "is_split")
    return grouped(
        {cells[b, c]: group(value, split) for b, c, value, split in rows if (b, c) in cells}
    )
