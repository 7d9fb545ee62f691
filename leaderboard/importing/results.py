"""Importing tasks that were graded elsewhere, as one vote for each cell by an imported judge."""

import dataclasses
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from judging import claimsets
from judging.core.errors import InputError, Problem
from judging.core.redacting import redacted
from judging.models import Benchmark
from leaderboard.core.export_format.definition import Definition
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.export_format.settings import Settings
from leaderboard.core.graded_tasks.harnesses.terminal_bench import METADATA
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results import SET_UP, GradedEntry, GradedTasks, read_graded
from leaderboard.importing.importer import Imported, check_slug, import_entries
from leaderboard.importing.task_boards import replacing
from leaderboard.importing.task_boards.matching import Matches, match_entries, set_up_of
from leaderboard.importing.task_boards.records import JUDGE, judging_of
from leaderboard.importing.task_boards.stored_options import options_for, settings_of
from leaderboard.models import Entry

__all__ = [
    "JUDGE",
    "import_graded",
    "import_results",
    "judging_of",
    "options_for",
    "plan_import",
    "read_paths",
]


def import_results(
    paths: Sequence[Path],
    slug: str,
    *,
    pass_mark: str = "",
    blank_fails: bool = False,
    **new_fields: Any,
) -> Imported:
    """Build a board from files and folders, all or nothing. A later import may add to it."""
    tasks = read_paths(paths, slug, Options(pass_mark=pass_mark, blank_fails=blank_fails))
    return import_graded(tasks, slug, **new_fields)


def read_paths(
    paths: Sequence[Path], slug: str, options: Options, *, replace: bool = False
) -> GradedTasks:
    """Read files and folders for this board, which need not exist yet. Nothing is stored."""
    check_slug(slug)
    if board := _task_board(slug):
        options = options_for(board, options, may_change=replace)
    files, named = _find_files(paths)
    return read_graded(files, options, named=named)


@dataclasses.dataclass(frozen=True)
class Plan:
    """What an import would do to the board that exists."""

    matches: Matches
    new_settings: dict[str, str | bool]

    @property
    def replaced(self) -> list[str]:
        return [match.stored.system_name for match in self.matches.found if match.differs]


def plan_import(tasks: GradedTasks, slug: str, *, replace: bool = False) -> Plan:
    """Refuses what the board cannot take, and stores nothing."""
    settings, board = settings_of(tasks.options), _task_board(slug)
    if board is None:
        return Plan(Matches(tasks.entries), {})
    matches = match_entries(board, redacted(tasks.entries, board.canary), correcting=replace)
    new = {key: value for key, value in settings.items() if value != getattr(board, key)}
    for key in ("max_score", "pass_mark", "scorer"):
        if key in new and (key == "max_score" or getattr(board, key) or not board.has_pass_mark):
            replacing.require_every_entry(board, matches.found, "--" + key.replace("_", "-"))
    if not replace:
        replacing.require_same_results(matches.found)
    return Plan(matches, new)


def import_graded(
    tasks: GradedTasks, slug: str, *, replace: bool = False, reason: str = "", **new_fields: Any
) -> Imported:
    """Publish the entries, on a new board if the slug is free. `new_fields` set up that one.

    With `replace`, results may differ from those stored. `reason` is then shown with the change.
    """
    check_slug(slug)
    settings, correct = settings_of(tasks.options), None
    plan = plan_import(tasks, slug, replace=replace)
    items, strata, matches, new = tasks.items, tasks.strata, plan.matches, plan.new_settings
    if new or plan.replaced:
        reason, actor = reason or replacing.REASON, new_fields.get("actor")
        correct = partial(
            replacing.correct, matches=matches.found, settings=new, reason=reason, actor=actor
        )
    # A harness's files have no tags, and the board's then stay.
    if (board := _task_board(slug)) and not any(item.tags for item in items):
        current = claimsets.require_current(board)
        items = [dataclasses.replace(i, tags=current.tags.get(i.spec.code, {})) for i in items]
        strata = current.strata
    report = import_entries(
        slug,
        Definition(Settings.model_validate({"kind": "tasks", **settings}), items, strata),
        map(_as_folder, matches.entries),
        run_count=max(len(entry.runs) for entry in tasks.entries),
        correct=correct,
        **new_fields,
    )
    for match in matches.found:
        if set_up := set_up_of(match.given):
            extras = match.stored.extras | {SET_UP: set_up}
            Entry.objects.filter(pk=match.stored.pk).update(extras=extras)
    report.warnings += [*matches.warnings, *tasks.warnings]
    report.replaced = plan.replaced
    return report


def _task_board(slug: str) -> Benchmark | None:
    """One that was started in the browser counts once it has its tasks."""
    board = Benchmark.objects.named(slug).filter(kind=Benchmark.Kind.TASKS).first()
    return board if board and claimsets.current(board) else None


def _find_files(paths: Sequence[Path]) -> tuple[dict[str, Path], set[str]]:
    """Every file by name, and the names of those that were given themselves, not in a folder."""
    files: dict[Path, Path] = {}  # by where it really is, so that a link does not add a run
    named, seen, problems = set(), set(), []
    for given in paths:
        # Folders' names can say which entry and which run a harness's file is of.
        is_table = not given.is_dir() and given.suffix.lower() != ".json"
        path = given if is_table else Path(os.path.normpath(given.absolute()))
        if path.resolve() in seen:
            problems.append(Problem("This file is given twice. Give each file once.", str(given)))
        elif not path.exists():
            problems.append(Problem("This file cannot be read: it does not exist.", str(given)))
        elif path.is_dir():
            for file in _files_in(path):
                files.setdefault(file.resolve(), file)
        else:
            files[path.resolve()] = path
            named.add(str(path))
            if not is_table and (beside := path.with_name(METADATA)).is_file():
                files.setdefault(beside.resolve(), beside)
        seen.add(path.resolve())
    if problems:
        raise InputError(problems)
    return {str(path): path for path in files.values()}, named


def _files_in(folder: Path) -> Iterator[Path]:
    """In the order that people expect, with run2 before run10, and without hidden files."""

    def refuse(error: OSError) -> None:
        raise InputError(f"This folder cannot be read: {error.strerror}.", file=error.filename)

    def order(name: str) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted((name for name in folders if not name.startswith(".")), key=order)
        files = (Path(parent, name) for name in sorted(names, key=order) if name[0] != ".")
        yield from filter(Path.is_file, files)


def _as_folder(entry: GradedEntry) -> EntryFolder:
    books: list[Any] = [None] * len(entry.runs)
    return EntryFolder(entry.slug, entry.metadata, books, judgings=[judging_of(entry)])
