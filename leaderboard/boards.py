"""Finding a benchmark's boards, and the one shown first."""

from datetime import date

from django.db.models import QuerySet
from django.http import Http404

from judging import claimsets
from judging.judges import offline_judge
from judging.models import Benchmark, ClaimSet, Judge
from leaderboard.models import Board, Entry, Score

# Equal counts share a rank and go earliest first.
RANK_ORDER = ("ahead", "entry__date", "entry__published_at", "entry__slug")


def ensure_board(claim_set: ClaimSet, judge: Judge) -> Board:
    board = Board.objects.get_or_create(claim_set=claim_set, judge=judge)[0]
    board.claim_set, board.judge = claim_set, judge
    return board


def released_boards(benchmark: Benchmark) -> list[Board]:
    """Every version's boards, the newest version first."""
    return _released([benchmark])[benchmark.pk]


def _released(benchmarks: list[Benchmark]) -> dict[int, list[Board]]:
    known = {benchmark.pk: benchmark for benchmark in benchmarks}
    boards = Board.objects.filter(
        claim_set__benchmark__in=known, claim_set__released_at__isnull=False
    )
    found: dict[int, list[Board]] = {pk: [] for pk in known}
    for board in (
        boards.select_related("judge", "claim_set")
        .defer("claim_set__estate", "judge__prompt")
        .order_by("-claim_set__version", "pk")
    ):
        board.claim_set.benchmark = known[board.claim_set.benchmark_id]
        found[board.claim_set.benchmark_id].append(board)
    return found


def by_precedence(boards: list[Board]) -> list[Board]:
    """Each judge's newest board, beginning with the one shown first."""
    newest = {board.judge_id: board for board in reversed(boards)}.values()
    latest_version = max((board.claim_set.version for board in newest), default=0)

    def precedence(board: Board) -> tuple[object, ...]:
        return (
            board.is_chosen,
            board.is_official and board.claim_set.version == latest_version,
            board.judge.is_imported or board.judged_on is not None,
            board.judge.is_offline,
            board.entry_count,
            board.judged_on or date.min,
            board.pk,
        )

    return sorted(newest, key=precedence, reverse=True)


def first_board(benchmark: Benchmark) -> Board | None:
    return first_boards([benchmark]).get(benchmark.pk)


def first_boards(benchmarks: list[Benchmark]) -> dict[int, Board]:
    """The board shown first, by the id of each benchmark that has one."""
    return {pk: by_precedence(found)[0] for pk, found in _released(benchmarks).items() if found}


def matching(boards: list[Board], judge: str, version: str) -> list[Board]:
    """Those that `?judge=` and `?version=` allow; "" allows any."""
    return [
        board
        for board in boards
        if judge in ("", board.judge.name) and version in ("", str(board.claim_set.version))
    ]


def board_or_404(boards: list[Board], judge: str = "", version: str = "") -> Board:
    """The one of `released_boards` that `?judge=` and `?version=` ask for."""
    if found := matching(boards, judge, version):
        return by_precedence(found)[0]
    judges = ", ".join(sorted({board.judge.name for board in boards})) or "none yet"
    raise Http404(f"There is no board for that judge and version. Judges: {judges}.")


def official_board(benchmark: Benchmark) -> Board | None:
    boards = Board.objects.filter(claim_set=claimsets.current(benchmark), is_official=True)
    return boards.select_related("judge", "claim_set").first()


def boards_for_uploads(claim_set: ClaimSet) -> list[Board]:
    """Where an upload is judged: the preview, the official board, and one about to succeed it."""
    preview = [] if claim_set.benchmark.is_sealed else [ensure_board(claim_set, offline_judge())]
    others = claim_set.boards.exclude(is_official=False, is_successor=False).order_by("pk")
    return preview + [b for b in others if b not in preview and not b.judge.is_imported]


def deciding_board(entry: Entry) -> Board | None:
    """The board whose verdicts a submission shows, and whose score publishing needs.

    That is the official board, else the preview. A sealed benchmark has no preview, so failing
    an official judge it is the board, if any, that a maintainer's own record put the entry on.
    """
    boards = released_boards(entry.benchmark)
    current = [b for b in boards if b.claim_set.version == boards[0].claim_set.version]
    official = next((board for board in current if board.is_official), None)
    scored_on = set(entry.scores.values_list("board_id", flat=True))
    scored = next(iter(by_precedence([b for b in boards if b.pk in scored_on])), None)
    preview = next((board for board in current if board.judge.is_offline), None)
    board = official or (None if entry.benchmark.is_sealed else preview)
    if entry.state != Entry.State.RECEIVED and (board is None or board.pk not in scored_on):
        return scored or board
    return board or scored


def listed_scores(board: Board, basis: Score.Basis = Score.Basis.REVIEWED) -> QuerySet[Score]:
    """The board's published entries in rank order."""
    return board.scores.filter(basis=basis, is_listed=True).order_by(*RANK_ORDER)


def score_of(entry: Entry, board: Board, basis: Score.Basis = Score.Basis.REVIEWED) -> Score | None:
    score = Score.objects.filter(board=board, entry=entry, basis=basis).first()
    if score is not None:
        score.board, score.entry = board, entry
    return score
