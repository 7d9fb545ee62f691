"""Deriving stored scores from votes and rulings. Callers hold the benchmark's lock."""

from dataclasses import dataclass, field
from typing import Any

from judging import benchmarks
from judging.core.replies import rates_evidence
from judging.core.verdicts import Outcome, majority
from judging.models import FINAL_VALUE, Claim, Verdict, Vote
from leaderboard.core.stats.measures import Measures, Rules, cell_share
from leaderboard.core.stats.reply_figures import evidence_coverage, trap_rate
from leaderboard.ledger import record
from leaderboard.models import Board, Entry, Score
from leaderboard.models.boards import OUTCOME_LETTERS
from leaderboard.scores import standings
from leaderboard.scores.measuring import measured_fields, task_rules


@dataclass(frozen=True)
class _Cell:
    pk: int
    claim: Claim
    judged: Outcome
    reviewed: Outcome
    has_job: bool
    is_carried: bool
    votes: list[str] = field(default_factory=list)
    replies: list[dict[str, Any]] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)

    def share(self, outcome: Outcome) -> float:
        recorded, passed = next(iter(self.scores), None), outcome == Outcome.CORRECT
        return cell_share(recorded, passed=passed, is_overruled=outcome != self.judged)


def rescore(entry: Entry, board: Board, *, rank: bool = True) -> bool:
    """Store the entry's scores, if every cell has a verdict, and return whether it did.

    To score many entries, pass `rank=False` and call `standings.rerank` once at the end.
    """
    computed = compute(entry, board)
    if not computed:
        return False
    stored = {score.basis: score for score in Score.objects.filter(board=board, entry=entry)}
    for basis, fields in computed.items():
        score = stored.get(basis) or Score(board=board, entry=entry, basis=basis)
        if rank and score.pk and score.tally != Score(**fields).tally:
            standings.set_listed(score, False)
        for name, value in fields.items():
            setattr(score, name, value)
        score.save()
        if rank:
            standings.set_listed(score, entry.is_published)
    record.score(entry, board)
    if rank and entry.is_published:
        benchmarks.touch(entry.benchmark)
    return True


def compute(entry: Entry, board: Board) -> dict[Score.Basis, dict[str, Any]]:
    """The fields of the entry's score on each basis; empty while a cell lacks a verdict."""
    runs = _load_runs(entry, board)
    return _compute(runs, board) if runs else {}


def compute_from_votes(votes: list[list[list[dict[str, Any]]]], board: Board) -> dict[str, Any]:
    """A score's fields, from each run's votes on each claim. A vote has `value` and `reply`."""

    def cell(claim: Claim, cast: list[dict[str, Any]]) -> _Cell:
        values, replies = [v["value"] for v in cast], [v["reply"] for v in cast if v["reply"]]
        verdict = majority(values)
        return _Cell(0, claim, verdict, verdict, False, False, values, replies)

    runs = [list(map(cell, board.claim_set.claims, run)) for run in votes]
    return _compute(runs, board)[Score.Basis.REVIEWED]


def _compute(runs: list[list[_Cell]], board: Board) -> dict[Score.Basis, dict[str, Any]]:
    cells = [cell for run in runs for cell in run]
    replied = [(c.claim.spec, c.replies) for c in cells] if rates_evidence(board.judge.name) else []
    shared = {
        "raised": sum(c.reviewed == Outcome.CORRECT != c.judged for c in cells),
        "lowered": sum(c.judged == Outcome.CORRECT != c.reviewed for c in cells),
        "continued": _continued(cells) if board.judge.is_imported else "",
        "carried_cells": sum(cell.is_carried for cell in cells),
        "split_cells": sum(len(set(cell.votes)) > 1 for cell in cells),
        # Two agreeing passes say little about how far a judge's passes differ.
        "pass_recalls": None if board.judge.stop_after_agreeing else _pass_recalls(cells),
        "evidence_coverage": evidence_coverage(replied),
        "trap_rate": trap_rate(replied),
    }
    rules = task_rules(board.claim_set)
    reviewed, judged = (
        [[c.reviewed for c in r] for r in runs],
        [[c.judged for c in r] for r in runs],
    )
    unruled = shared | _figures(runs, judged, rules)
    ruled = unruled if reviewed == judged else shared | _figures(runs, reviewed, rules)
    return {Score.Basis.REVIEWED: ruled, Score.Basis.JUDGE: unruled}


def _load_runs(entry: Entry, board: Board) -> list[list[_Cell]]:
    book_ids = list(entry.runs.values_list("book_id", flat=True))
    claims = {claim.pk: claim for claim in board.claim_set.claims}
    # Filtering by book alone keeps the query on its index, however large the tables grow.
    verdicts = Verdict.objects.filter(book_id__in=book_ids)
    rows = verdicts.values_list(
        "judge_id", "book_id", "claim_id", "pk", "job", "is_carried", "value", FINAL_VALUE
    )
    found = {
        (book_id, claim_id): _Cell(
            pk, claims[claim_id], Outcome(value or final), Outcome(final), job is not None, carried
        )
        for judge_id, book_id, claim_id, pk, job, carried, value, final in rows
        if judge_id == board.judge_id and claim_id in claims and final
    }
    if len(found) < len(book_ids) * len(claims):
        return []
    by_id = {cell.pk: cell for cell in found.values()}
    cast = Vote.objects.filter(verdict_id__in=by_id)
    for verdict_id, value, reply, score in cast.values_list("verdict", "value", "reply", "score"):
        by_id[verdict_id].votes.append(value)
        if score is not None:
            by_id[verdict_id].scores.append(score)
        if reply:
            by_id[verdict_id].replies.append(reply)
    return [[found[book_id, claim_id] for claim_id in claims] for book_id in book_ids]


def _continued(cells: list[_Cell]) -> str:
    """A cell from a record has no job."""
    if all(cell.has_job for cell in cells):
        return "here"
    return "both" if any(cell.has_job for cell in cells) else ""


def _figures(
    cells: list[list[_Cell]], runs: list[list[Outcome]], rules: Rules | None
) -> dict[str, Any]:
    """`rules` is None on a board of books."""
    passed = [[outcome == Outcome.CORRECT for outcome in run] for run in runs]
    shares = None
    if rules and any(cell.scores for run in cells for cell in run):
        shares = [list(map(_Cell.share, *run)) for run in zip(cells, runs, strict=True)]
    return {
        **measured_fields(Measures(passed, shares, rules or Rules())),
        "shares": shares,
        "run_solved": [sum(run) for run in passed] if rules else None,
        "letters": ["".join(OUTCOME_LETTERS[outcome] for outcome in run) for run in runs],
        "contradictions": sum(run.count(Outcome.CONTRADICTED) for run in runs),
    }


def _pass_recalls(cells: list[_Cell]) -> list[float] | None:
    """Mean recall by each vote alone, for as many votes as every cell has."""
    passes = min(len(cell.votes) for cell in cells)
    if passes < 2:
        return None
    return [sum(c.votes[i] == Outcome.CORRECT for c in cells) / len(cells) for i in range(passes)]
