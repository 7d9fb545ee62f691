"""Importing tasks that were graded elsewhere, as one vote for each cell by an imported judge."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from judging.core.errors import InputError, Problem
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Claim
from leaderboard.core.export_format.additions import book_name
from leaderboard.core.export_format.definition import Definition
from leaderboard.core.export_format.entries import EntryFolder, Judging
from leaderboard.core.export_format.records import JudgeRecord, RecordedJudge, RecordedPass
from leaderboard.core.export_format.results import Results
from leaderboard.core.export_format.settings import Settings
from leaderboard.core.graded_tasks.results import GradedEntry, read_results
from leaderboard.importing.importer import Imported, check_slug, import_entries

JUDGE = "graded-elsewhere"


def import_results(
    paths: Sequence[Path],
    slug: str,
    *,
    pass_mark: str = "",
    blank_fails: bool = False,
    **new_fields: Any,
) -> Imported:
    """Build a board from tables, all or nothing. A later import may add entries and runs."""
    check_slug(slug)
    known = Claim.objects.filter(
        benchmark__in=Benchmark.objects.named(slug), benchmark__kind=Benchmark.Kind.TASKS
    )
    tasks = read_results(
        _read_files(paths),
        pass_mark=pass_mark,
        blank_fails=blank_fails,
        known_items=list(known.values_list("code", flat=True)),
    )
    definition = Definition(Settings(kind="tasks"), tasks.items, tasks.strata)
    report = import_entries(
        slug,
        definition,
        (_as_folder(entry, definition) for entry in tasks.entries),
        run_count=max(len(entry.runs) for entry in tasks.entries),
        **new_fields,
    )
    report.warnings += tasks.warnings
    return report


def _read_files(paths: Sequence[Path]) -> dict[str, bytes]:
    files, seen = {}, set()
    problems: list[Problem] = []
    for path in paths:
        if path.resolve() in seen:
            problems.append(Problem("This file is given twice. Give each file once.", str(path)))
            continue
        seen.add(path.resolve())
        try:
            files[str(path)] = path.read_bytes()
        except OSError as error:
            problems.append(Problem(f"This file cannot be read: {error.strerror}.", str(path)))
    if problems:
        raise InputError(problems)
    return files


def _as_folder(entry: GradedEntry, definition: Definition) -> EntryFolder:
    outcomes = {True: Outcome.CORRECT, False: Outcome.MISSING}
    books = {
        book_name(number): {1: RecordedPass({item: outcomes[ok] for item, ok in run.items()})}
        for number, run in enumerate(entry.runs, 1)
    }
    results = Results(JudgeRecord(RecordedJudge(JUDGE), books), definition.codes)
    judging = Judging(entry.metadata.system_name, results)
    return EntryFolder(entry.slug, entry.metadata, [None] * len(books), judgings=[judging])
