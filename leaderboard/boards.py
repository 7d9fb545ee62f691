"""Finding a benchmark's boards, and the one shown first."""

from collections.abc import Sequence
from datetime import date

from django.db.models import OuterRef, Q, QuerySet
from django.http import Http404

from judging import claimsets
from judging.judges import OFFLINE, offline_judge
from judging.models import Benchmark, ClaimSet, Judge
from leaderboard.ledger import record
from leaderboard.models import Board, Entry, Score, Takeover

# Entries with equal scores share a rank, and the earliest is listed first.
RANK_ORDER = ("ahead", "entry__date", "entry__published_at", "entry__slug")


def ensure_board(claim_set: ClaimSet, judge: Judge) -> Board:
    board, is_new = Board.objects.get_or_create(claim_set=claim_set, judge=judge)
    if is_new and claim_set.released_at:
        record.judges(claim_set.benchmark)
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

    def recency(board: Board) -> tuple[bool, int]:
        # A record on an unpublished submission must not hide the judge's earlier board.
        is_idle = board.judge.is_imported and not (board.entry_count or board.is_official)
        return not is_idle, board.claim_set.version

    newest = {board.judge_id: board for board in sorted(boards, key=recency)}.values()
    latest_version = max((board.claim_set.version for board in newest), default=0)

    def precedence(board: Board) -> tuple[object, ...]:
        is_current, has_entries = board.claim_set.version == latest_version, board.entry_count > 0
        return (
            not board.is_only_second_opinion,
            board.is_chosen,
            board.is_official and is_current,
            has_entries,
            is_current,
            has_entries and (board.judge.is_imported or board.judged_on is not None),
            board.judge.name == OFFLINE,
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
    """The boards that match `?judge=` and `?version=`. An empty value matches every board."""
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


def boards_in_use(claim_set: ClaimSet | None) -> QuerySet[Board]:
    """The boards that still get new verdicts: the official one, its successor and the preview."""
    in_use = Q(is_official=True) | Q(is_successor=True) | Q(judge__name=OFFLINE)
    continued = Takeover.objects.active().filter(benchmark=OuterRef("claim_set__benchmark"))
    can_run = Q(judge__in=Judge.objects.runnable()) | Q(judge__in=continued.values("imported"))
    boards = Board.objects.filter(in_use, can_run, claim_set=claim_set)
    return boards.select_related("judge").order_by("-is_official", "-is_successor")


def has_preview(benchmark: Benchmark) -> bool:
    return benchmark.has_books and not benchmark.is_sealed


def boards_for_uploads(claim_set: ClaimSet) -> list[Board]:
    """The boards in use, preview first."""
    preview = [ensure_board(claim_set, offline_judge())] if has_preview(claim_set.benchmark) else []
    others = [b for b in boards_in_use(claim_set) if b.is_official or b.is_successor]
    for board in others:
        board.claim_set = claim_set
    return list(dict.fromkeys(preview + others))


def counting_boards(benchmark: Benchmark) -> list[Board]:
    """The boards whose scores count: the official one, else the preview, else all of them."""
    boards = _able_to_count(released_boards(benchmark))
    return _official_or_preview(boards) or boards


def second_opinions(benchmark: Benchmark) -> QuerySet[Board]:
    """The boards that are a check on those that count, the newest version first."""
    boards = Board.objects.filter(claim_set__benchmark=benchmark).exclude(second_opinion="")
    return boards.select_related("judge").order_by("-claim_set__version", "pk")


def _able_to_count(boards: list[Board]) -> list[Board]:
    return [board for board in boards if not board.is_only_second_opinion]


def _official_or_preview(boards: list[Board]) -> list[Board]:
    current = [b for b in boards if b.claim_set_id == boards[0].claim_set_id]
    return [b for b in current if b.is_official] or [
        b for b in current if b.judge.name == OFFLINE and has_preview(b.claim_set.benchmark)
    ]


def has_own_judge(boards: list[Board]) -> bool:
    """Whether one of `released_boards` is official for the current claims, or is about to be."""
    current = [b for b in boards if b.claim_set_id == boards[0].claim_set_id]
    return any(board.is_official or board.is_successor for board in current)


def record_board(benchmark: Benchmark) -> Board | None:
    """The imported board that new submissions need a record for, as no judge here replaces it."""
    boards = released_boards(benchmark)
    if has_own_judge(boards):
        return None
    return next((board for board in by_precedence(boards) if board.judge.is_imported), None)


def deciding_boards(entries: Sequence[Entry]) -> dict[Entry, Board | None]:
    """For each entry, the board whose verdicts it shows. It needs a score there to be published.

    This is one of `counting_boards`. But a published, rejected or withdrawn entry that has no
    score there keeps a board where it has one. So does one that cannot be judged again, because a
    book was taken down.
    """
    released = _released([entry.benchmark for entry in entries])
    scores = set(Score.objects.filter(entry__in=entries).values_list("entry", "board"))

    def decide(entry: Entry) -> Board | None:
        boards = _able_to_count(released[entry.benchmark_id])
        scored = by_precedence([b for b in boards if (entry.pk, b.pk) in scores])
        board = next(iter(_official_or_preview(boards) + scored), None)
        if not scored or board in scored:
            return board
        if entry.state != Entry.State.RECEIVED:
            return scored[0]
        told = next((b for b in boards if b.pk == entry.judged_board_id), None)
        is_stranded = told and not all(book.is_stored for book in entry.books)
        return told if is_stranded else board

    return {entry: decide(entry) for entry in entries}


def deciding_board(entry: Entry) -> Board | None:
    return deciding_boards([entry])[entry]


def listed_scores(board: Board, basis: Score.Basis = Score.Basis.REVIEWED) -> QuerySet[Score]:
    """The board's published entries in rank order."""
    return board.scores.filter(basis=basis, is_listed=True).order_by(*RANK_ORDER)


def score_of(entry: Entry, board: Board, basis: Score.Basis = Score.Basis.REVIEWED) -> Score | None:
    score = Score.objects.filter(board=board, entry=entry, basis=basis).first()
    if score is not None:
        score.board, score.entry = board, entry
    return score
