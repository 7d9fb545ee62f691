"""Correcting an earlier import. Each entry's page, and the board, say that it was corrected."""

import uuid
from collections.abc import Mapping
from dataclasses import replace

from django.db.models import Max

from judging import audit
from judging.core.errors import InputError, Problem
from judging.core.humanize import counted, listed
from judging.models import Benchmark, Book, ClaimSet
from leaderboard.importing.record_changes import clear_cells
from leaderboard.importing.task_boards.matching import Match
from leaderboard.importing.task_boards.records import JUDGE, judging_of
from leaderboard.importing.votes import store_results
from leaderboard.ledger import record
from leaderboard.models import Board, Entry, Run
from leaderboard.scores.measuring import measure_again
from leaderboard.scores.rescore import rescore

REASON = "The results were imported again from corrected files."
_REMEDY = (
    "To correct the earlier import, add --replace; the board will say so. To add a run, give the "
    "earlier runs as well, in the same order. If this is another entry, name it with --entry."
)


def require_same_results(matches: list[Match]) -> None:
    problems = []
    for match in matches:
        name, runs = match.stored.system_name, len(match.given.runs)
        if match.run_count > runs:
            cause = f"{name!r} already has {match.run_count} runs, but the import has {runs}."
            problems.append(Problem(cause))
        elif tasks := sorted(set(match.changed_cells.values())):
            found = f"{counted(len(tasks), 'task')}: {listed(tasks, most=5)}"
            problems.append(Problem(f"{name!r} is on the board with other results for {found}."))
    if problems:
        raise InputError([*problems, Problem(_REMEDY)])


def require_every_entry(benchmark: Benchmark, matches: list[Match], what: str) -> None:
    """Otherwise entries on one board would be graded in two ways."""
    if benchmark.max_score and benchmark.entries.filter(is_imported=False, deleted_at=None):
        raise InputError(
            f"A new {what} must apply to every entry, and teams have submitted their own. Change "
            "the pass mark or the maximum in the board's settings, which grades them all again."
        )
    given = [match.stored.pk for match in matches]
    others = benchmark.entries.filter(state__in=Entry.LIVE).exclude(pk__in=given)
    if names := sorted(e.system_name if e.unsealed_at else e.reference for e in others):
        raise InputError(
            f"A new {what} must apply to every entry, but these are not in this import: "
            f"{listed(names)}. Give their files too, or import under another slug."
        )


def correct(
    claim_set: ClaimSet,
    matches: list[Match],
    settings: Mapping[str, object],
    reason: str,
    actor: audit.Actor,
) -> set[uuid.UUID]:
    """Store new settings and replace the results that differ. The importer then adds the rest."""
    benchmark, changed = claim_set.benchmark, set()
    for key, value in settings.items():
        setattr(benchmark, key, value)
    benchmark.save(update_fields=settings)
    for board in Board.objects.filter(claim_set=claim_set, judge__name=JUDGE):
        for match in matches:
            entry, given = match.stored, match.given
            if match.differs:
                change = clear_cells(entry, board.judge, list(match.changed_cells), reason)
                Book.objects.filter(run__entry=entry, run__number__gt=len(given.runs)).delete()
                audit.record(
                    "record.replaced",
                    entry,
                    benchmark=benchmark,
                    actor=actor,
                    reason=change.reason,
                    judge=JUDGE,
                )
            # Read again, since it keeps its books once they are loaded.
            entry = Entry.objects.get(pk=entry.pk)
            judging = judging_of(replace(given, runs=given.runs[: match.run_count]))
            if store_results(entry, board, judging) or match.differs:
                record.changed_votes(entry, board.judge)
                rescore(entry, board, rank=False)
                changed.add(entry.pk)
    if any(match.differs for match in matches):
        runs = Run.objects.filter(entry__benchmark=benchmark)
        benchmark.run_count = runs.aggregate(most=Max("number"))["most"]
        benchmark.save(update_fields=["run_count"])
    measure_again(benchmark)
    return changed
