"""Importing tasks that were graded elsewhere, as one vote for each cell by an imported judge."""

from collections.abc import Sequence
from dataclasses import replace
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
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results import GradedEntry, GradedTasks, read_graded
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
    options = Options(pass_mark=pass_mark, blank_fails=blank_fails)
    if benchmark := Benchmark.objects.named(slug).filter(kind=Benchmark.Kind.TASKS).first():
        options = options_for(benchmark, options)
    return import_graded(read_graded(_read_files(paths), options), slug, **new_fields)


def options_for(benchmark: Benchmark, given: Options) -> Options:
    """Add the board's tasks and the options that it was built with. Other ones are refused."""
    known = Claim.objects.filter(benchmark=benchmark)
    return replace(given, known_items=list(known.values_list("code", flat=True)))


def import_graded(tasks: GradedTasks, slug: str, **new_fields: Any) -> Imported:
    """Publish the entries, on a new board if the slug is free. `new_fields` set up that one."""
    check_slug(slug)
    definition = Definition(Settings(kind="tasks"), tasks.items, tasks.strata)
    report = import_entries(
        slug,
        definition,
        (_as_folder(entry) for entry in tasks.entries),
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


def judging_of(entry: GradedEntry) -> Judging:
    """The entry's results as a record of the judge `JUDGE`, with its runs as books in order."""
    outcomes = {True: Outcome.CORRECT, False: Outcome.MISSING}
    books = {
        book_name(index + 1): {
            1: RecordedPass(
                {item: outcomes[passed] for item, passed in run.items()},
                scores=entry.scores[index] if entry.scores else {},
                reasons=entry.reasons[index] if entry.reasons else {},
            )
        }
        for index, run in enumerate(entry.runs)
    }
    results = Results(JudgeRecord(RecordedJudge(JUDGE), books), list(entry.runs[0]))
    return Judging(entry.metadata.system_name, results)


def _as_folder(entry: GradedEntry) -> EntryFolder:
    books: list[Any] = [None] * len(entry.runs)
    return EntryFolder(entry.slug, entry.metadata, books, judgings=[judging_of(entry)])
