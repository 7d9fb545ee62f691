"""A team's private scorecard: what each book missed, the change since last time, and its rank."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from django.db.models import Q

from judging.core.verdicts import Outcome
from judging.models import Claim
from leaderboard.access import Viewer
from leaderboard.boards import by_precedence, deciding_board, released_boards, score_of
from leaderboard.core.stats import scoring
from leaderboard.core.stats.next_fixes import Advice, Result, Rivals, next_fixes
from leaderboard.display.cells import Cell, Reader
from leaderboard.display.names import Words, words_for
from leaderboard.display.resolution import gap_advice
from leaderboard.display.rows import row
from leaderboard.models import Board, Entry, Run, Score
from leaderboard.scores import standings, strata
from leaderboard.scores.rivals import rivals_among
from portal.submissions.experiments import own_work
from portal.submissions.experiments.results import ExperimentReader

# The score that is shown, every board that has one, the runs, and the cells.
_Scored = tuple[Score, list[Board], list[Run], list[Cell]]
# Of an experiment, which can have a hundred.
_MOST_RUNS_SIDE_BY_SIDE = 10


@dataclass(frozen=True)
class Change:
    """The change since the team's baseline, or else its previous work, on the same board."""

    earlier: Entry
    mean_recall: scoring.Difference
    # Claims that more runs, or fewer runs, solve now. Empty on a sealed benchmark.
    gained: list[str]
    lost: list[str]
    advice: str = ""  # for an unresolved gap, what size of gap could be resolved
    is_baseline: bool = False


@dataclass(frozen=True)
class ClaimResult:
    claim: Claim
    cells: list[Cell]  # in run order


@dataclass(frozen=True)
class BookResult:
    run: Run
    recall: float
    missed: list[Cell]


@dataclass(frozen=True)
class Scorecard:
    entry: Entry
    board: Board
    score: Score
    # Every board that has a score for this submission, this one included.
    boards: list[Board]
    rank: int
    rank_range: tuple[int, int]
    field_size: int  # the board's entries, with this one
    change: Change | None
    books: list[BookResult]
    claims: list[ClaimResult]  # empty on a sealed benchmark
    advice: list[Advice] = field(default_factory=list)
    baseline: Entry | None = None  # the team's, even if this judge has not scored it

    @property
    def words(self) -> Words:
        return words_for(self.entry.benchmark)

    @property
    def is_ranked(self) -> bool:
        """An experiment, or a withdrawn or rejected submission, has no place to wait for."""
        return self.entry.state in Entry.LIVE


def scorecard_of(viewer: Viewer, entry: Entry, judge: str = "") -> Scorecard | None:
    """Use the named judge, or the one that counts, or the preview. None if there is no score."""
    viewer.require_owner(entry)
    if not viewer.sight(entry).scores:
        return None
    scored = (_experiment_scored if entry.is_experiment else _scored)(viewer, entry, judge)
    if scored is None:
        return None
    score, boards, runs, cells = scored
    board = score.board
    baseline = own_work.baseline_of(viewer, entry.benchmark, entry.team_id)
    standing = standings.would_stand(score)
    field_size = board.entry_count + (not score.is_listed)
    missed = [cell for cell in cells if cell.value != Outcome.CORRECT]
    claims = [ClaimResult(claim, list(own)) for claim, own in groupby(cells, lambda c: c.claim)]
    return Scorecard(
        entry=entry,
        board=board,
        score=score,
        boards=boards,
        rank=standing.rank,
        rank_range=standing.rank_range(field_size),
        field_size=field_size,
        change=_change(viewer, score, baseline),
        books=[
            BookResult(run, recall, [cell for cell in missed if cell.run == run.number])
            for run, recall in zip(runs, score.run_recalls, strict=True)
        ],
        claims=claims,
        advice=_advice(viewer, score, claims),
        baseline=baseline,
    )


def _scored(viewer: Viewer, entry: Entry, judge: str) -> _Scored | None:
    boards = _scored_boards(entry)
    board = next((board for board in boards if judge in ("", board.judge.name)), None)
    score = score_of(entry, board) if board else None
    if score is None:
        return None
    cells = Reader(viewer, entry).cells(score.board) if viewer.sight(entry).contents else []
    return score, boards, list(entry.runs.select_related("book").defer("book__text")), cells


def _experiment_scored(viewer: Viewer, entry: Entry, judge: str) -> _Scored | None:
    newest: dict[str, Score] = {}
    for each in own_work.scores_of(viewer, [entry])[entry.pk]:
        newest.setdefault(each.board.judge.name, each)
    score = next((each for name, each in newest.items() if judge in ("", name)), None)
    if score is None:
        return None
    reader = ExperimentReader(viewer.experiment_or_404(entry.pk))
    return score, [each.board for each in newest.values()], reader.runs, reader.cells(score.board)


def claims_shown(card: Scorecard, missed_by: str) -> list[ClaimResult]:
    """All of them, or those missed by the run with this number."""
    claims, runs = card.claims, slice(_MOST_RUNS_SIDE_BY_SIDE)
    for at, book in enumerate(card.books):
        if missed_by == str(book.run.number):
            missed = {cell.claim for cell in book.missed}
            claims, runs = [each for each in claims if each.claim in missed], slice(at, at + 1)
    if card.entry.is_experiment and len(card.books) > _MOST_RUNS_SIDE_BY_SIDE:
        return [replace(each, cells=each.cells[runs]) for each in claims]
    return claims


def submission_row(score: Score, *, identity: bool = True) -> dict[str, Any]:
    """The submission's row. It has no rank while it is withdrawn or rejected."""
    unranked = {} if score.entry.state in Entry.LIVE else {"rank": None, "rank_range": None}
    return row(score, identity=identity) | unranked


def _scored_boards(entry: Entry) -> list[Board]:
    scored_on = set(entry.scores.values_list("board_id", flat=True))
    boards = by_precedence([b for b in released_boards(entry.benchmark) if b.pk in scored_on])
    deciding = deciding_board(entry)
    return sorted(boards, key=lambda board: board != deciding)


def _advice(viewer: Viewer, score: Score, claims: list[ClaimResult]) -> list[Advice]:
    """Made only from the claims and strata that the rest of the scorecard shows."""
    entry, claim_set = score.entry, score.board.claim_set
    results, rivals = [], Rivals(0, {})
    if claims:
        shares = (count / score.tally.full for count in score.counts)
        results = [_result(each, share) for each, share in zip(claims, shares, strict=True)]
        others = Score.objects.filter(board=score.board.pk).exclude(entry__team=entry.team_id)
        rivals = rivals_among(others, [result.code for result in results])
    groups = {
        each.name: {
            group.name: scoring.Stratum(group.claims, group.pooled) for group in each.groups
        }
        for each in strata.dimensions(claim_set, [score], viewer)
    }
    whole = scoring.Stratum(len(score.counts), score.mean_recall)
    return next_fixes(results, rivals, groups, whole, words_for(entry.benchmark).claim)


def _result(result: ClaimResult, share: float) -> Result:
    claim, cells = result.claim, result.cells
    points = (point for cell in cells if cell.value == Outcome.PARTIAL for point in cell.points)
    reasons = (cell.failure_reason for cell in cells if cell.failure_reason)
    return Result(
        claim.code,
        next(reasons, claim.text),
        [Outcome.PARTIAL if _nearly_passed(cell) else cell.value for cell in cells],
        share,
        [p.text for p in points if p.kind == "required" and p.answers and not p.is_found],
    )


def _nearly_passed(cell: Cell) -> bool:
    """A graded task that failed with at least half of its score."""
    return cell.value != Outcome.CORRECT and (cell.score or 0) >= 0.5


def _change(viewer: Viewer, score: Score, baseline: Entry | None) -> Change | None:
    entry = score.entry
    pinned = [baseline] if baseline and baseline != entry else []
    if earlier := own_work.score_on(viewer, pinned, score.board):
        return replace(change_between(viewer, score, earlier), is_baseline=True)
    earlier = _previous(viewer, score)
    return change_between(viewer, score, earlier) if earlier else None


def _previous(viewer: Viewer, score: Score) -> Score | None:
    """A submission follows only submissions, and an experiment follows either kind."""
    entry = score.entry
    if entry.is_experiment:
        before = Q(benchmark=entry.benchmark, team=entry.team_id, created_at__lt=entry.created_at)
        return own_work.score_on(viewer, own_work.own_entries(viewer, before), score.board)
    earlier_scores = score.board.scores.filter(
        basis=score.basis, entry__team=entry.team_id, entry__created_at__lt=entry.created_at
    )
    newest_first = earlier_scores.select_related("entry__benchmark").order_by("-entry__created_at")
    return next((each for each in newest_first if viewer.sight(each.entry).scores), None)


def change_between(viewer: Viewer, score: Score, earlier: Score) -> Change:
    benchmark = score.entry.benchmark
    gaps = {}
    if viewer.sees_claims(benchmark):
        codes = (claim.code for claim in score.board.claim_set.claims)
        gaps = dict(zip(codes, scoring.claim_gaps(score.tally, earlier.tally), strict=True))
    difference = scoring.difference(score.tally, earlier.tally)
    return Change(
        earlier.entry,
        difference,
        gained=[code for code, gap in gaps.items() if gap > 0],
        lost=[code for code, gap in gaps.items() if gap < 0],
        advice=gap_advice(difference, score, earlier, words_for(benchmark)),
    )
