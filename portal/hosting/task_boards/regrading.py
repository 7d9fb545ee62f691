"""Correcting a task board's pass mark or maximum, from its stored scores."""

from dataclasses import replace
from decimal import Decimal

from judging import audit, claimsets
from judging.core.errors import InputError
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Vote
from leaderboard.core.graded_tasks.attempts import Attempt
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results import GradedEntry
from leaderboard.core.graded_tasks.scale import graded
from leaderboard.core.graded_tasks.values import is_number, parse_number
from leaderboard.core.uploads.metadata import Metadata
from leaderboard.importing.results import JUDGE
from leaderboard.importing.task_boards import replacing
from leaderboard.importing.task_boards.matching import Match
from leaderboard.models import Entry

SETTINGS = ("pass_mark", "max_score")
_Grades = dict[float, Attempt]  # by the share that is stored


def regrade(benchmark: Benchmark, old_maximum: str, reason: str, actor: audit.Actor) -> None:
    """Grade every entry again, teams' too. Call under the lock, once the new settings are saved."""
    reason = audit.public_reason(reason, "A new pass mark or maximum", benchmark)
    grades = _new_grades(benchmark, old_maximum)
    matches = [Match(entry, _regraded(entry, grades)) for entry in benchmark.entries.all()]
    replacing.correct(claimsets.require_current(benchmark), matches, {}, reason, actor)


def _new_grades(benchmark: Benchmark, old_maximum: str) -> _Grades:
    """Each stored score is graded once, as if a file had it."""
    if is_number(old_maximum) and not is_number(benchmark.max_score):
        cause = "Write a number. To use a column, add every entry's files again and replace them."
        raise InputError(cause, place="max_score")
    votes = Vote.objects.filter(verdict__book__benchmark=benchmark).order_by()
    stored = votes.values_list("score", flat=True).distinct()
    shares = sorted((share for share in stored if share is not None), reverse=True)
    out_of = parse_number(old_maximum, "")[0] if is_number(old_maximum) else None
    trial = Attempt("", 0, ("", "", ""), "", "", None, place="-")
    # A share was rounded when it was stored, so its last digits must not decide a pass.
    scores = (Decimal(f"{share * float(out_of or 1):.10g}") for share in shares)
    trials = [replace(trial, score=s, maximum=None if out_of else Decimal(1)) for s in scores]
    # Where the files said what passes, that stays.
    keeps_passes = benchmark.has_pass_mark and not benchmark.pass_mark
    has_mark = bool(benchmark.pass_mark)
    options = Options(benchmark.pass_mark, benchmark.max_score, has_pass_mark=has_mark)
    try:
        done = graded(trials, options).attempts
    except InputError as error:
        cause = error.problems[0].cause.replace(", with --max-score", "")
        raise InputError(cause.replace("--max-score", "maximum score")) from None
    if keeps_passes:
        done = [replace(each, passed=None) for each in done]
    return dict(zip(shares, done, strict=True))


def _regraded(entry: Entry, grades: _Grades) -> GradedEntry:
    new = GradedEntry(entry.slug, Metadata(entry.system_name), [])
    for by_run in (new.runs, new.scores, new.reasons):
        by_run.extend({} for _ in range(entry.runs.count()))
    votes = Vote.objects.filter(verdict__book__run__entry=entry, verdict__judge__name=JUDGE)
    cell = ("verdict__book__run__number", "verdict__claim__code")
    for number, task, value, share, why in votes.values_list(
        *cell, "value", "score", "failure_reason"
    ):
        passed = value == Outcome.CORRECT
        if share is not None:
            grade = grades[share]
            passed = passed if grade.passed is None else grade.passed
            new.scores[number - 1][task] = grade.share or 0.0
        new.runs[number - 1][task] = passed
        if why:
            new.reasons[number - 1][task] = why
    return new
