"""An experiment's votes, as the same scores and cells that an entry has. Those are never stored."""

import json
from collections.abc import Callable
from typing import Any

from judging.core.digests import digest_json
from judging.core.quotes import QuoteFinder
from judging.core.replies import Reply, locate_quotes
from judging.core.verdicts import majority
from judging.models import Book, ClaimSet, Judge, Vote
from leaderboard.display.cells import Cell, Reader
from leaderboard.display.name_mask import NO_MASK
from leaderboard.models import Board, Entry, Run, Score
from leaderboard.models.experiments import Experiment, ExperimentResult
from leaderboard.scores.rescore import compute_from_votes

Votes = list[list[list[dict[str, Any]]]]  # by run, then by claim in id order
VoteMaker = Callable[[str, Reply | None], dict[str, Any]]


def votes_on(text: str) -> VoteMaker:
    """Makes the stored form of each vote on this book."""
    finder = QuoteFinder(text)

    def vote(value: str, reply: Reply | None) -> dict[str, Any]:
        return {
            "value": str(value),
            "reply": reply.model_dump(mode="json") if reply else None,
            "passages": locate_quotes(reply, finder) if reply else [],
        }

    return vote


def result_of(claim_set: ClaimSet, votes: Votes, **fields: Any) -> ExperimentResult:
    """Not yet saved. Give `judge` or `reported_judge`."""
    result = ExperimentResult(claim_set=claim_set, votes=votes, **fields)
    result.size = len(json.dumps(votes))
    result.figures = compute_from_votes(votes, Board(claim_set=claim_set, judge=judge_of(result)))
    return result


def judge_of(result: ExperimentResult) -> Judge:
    """A self-reported judge has no row. Its name has a digest, so other settings are another."""
    if result.judge:
        return result.judge
    reported = result.reported_judge or {}
    return Judge(
        name=f"{reported['name']}@self-reported-{digest_json(reported)[:6]}",
        kind=Judge.Kind.OFFLINE if reported["is_preview"] else Judge.Kind.IMPORTED,
        stop_after_agreeing=bool(reported["settings"].get("stop_after_agreeing")),
    )


def score_of(entry: Entry, result: ExperimentResult, boards: list[Board]) -> Score:
    """On the one of `boards` that has its judge and claims, or else on a board with no row."""
    wanted = (result.claim_set_id, result.judge_id)
    board = next((each for each in boards if (each.claim_set_id, each.judge_id) == wanted), None)
    result.claim_set.benchmark = entry.benchmark
    board = board or Board(claim_set=result.claim_set, judge=judge_of(result))
    return Score(board=board, entry=entry, basis=Score.Basis.REVIEWED, **result.figures)


class ExperimentReader(Reader):
    """Only its team reads an experiment, so nothing is masked or withheld."""

    def __init__(self, experiment: Experiment) -> None:
        self.mask, self._canary, self._texts = NO_MASK, "", {}
        self._experiment = experiment
        self.runs = [
            Run(
                number=each.number,
                file_name=each.file_name,
                book=Book(pk=-each.number, text=each.text, storage_name="in the database"),
            )
            for each in experiment.books.all()
        ]
        self._runs = {run.book.pk: run for run in self.runs}

    def cells(self, board: Board) -> list[Cell]:
        results = self._experiment.results.filter(claim_set=board.claim_set, judge=board.judge_id)
        cells = []
        for stored in results.values_list("votes", flat=True):
            for at, claim in enumerate(board.claim_set.claims):
                for run, by_claim in zip(self.runs, stored, strict=True):
                    votes = [Vote(pass_number=n, **vote) for n, vote in enumerate(by_claim[at], 1)]
                    verdict = majority(vote.value for vote in votes).value
                    cell = Cell(
                        id=0,
                        claim=claim,
                        judge=board.judge,
                        label="",
                        run=run.number,
                        value=verdict,
                        judged_value=verdict,
                        is_unanswered=False,
                        absence="",
                        passes=[self._pass(vote, run.book) for vote in votes],
                        points=self._points(claim, [v for v in votes if v.reply], run.book),
                        rulings=[],
                    )
                    cells.append(cell)
        return cells
