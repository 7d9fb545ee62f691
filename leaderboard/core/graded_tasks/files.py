"""Finding the files that hold results, and the reader for each."""

import io
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import Any

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.tables import MAX_CELLS, NoHeadings, Row
from judging.core.formats.text import MEGABYTE, describe_size
from judging.core.humanize import listed
from leaderboard.core.graded_tasks import columns
from leaderboard.core.graded_tasks.attempts import Reading
from leaderboard.core.graded_tasks.harnesses import (
    harbor,
    inspect_log,
    swe_bench,
    tau_bench,
    terminal_bench,
)
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results_table import read_rows, read_table_file
from leaderboard.core.graded_tasks.skimming import Budget, as_dict, as_list, as_text
from leaderboard.core.graded_tasks.sources import Files, Source
from leaderboard.core.uploads.archives import is_archive_name, is_clutter

READABLE = (
    "These can be read: a Terminal-Bench or Harbor folder; an Inspect log (.eval or .json); a "
    "SWE-bench report; tau-bench trajectories; ADE-bench's results.tsv; and a table as CSV, TSV, "
    "JSON Lines or Excel (.xlsx), with the columns entry, item and result and a row for each trial."
)
_RESHAPE = (
    "If the tasks or results are under another heading, rename it. If each entry, run or task has "
    "a column of its own, make one row for each result, such as `Red Fox,t1,pass` under "
    "`entry,item,result` (in Excel, Unpivot Columns; in pandas, melt)."
)
SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
MAX_TABLE_BYTES = 200 * MEGABYTE
_HARNESSES = (terminal_bench, harbor, swe_bench, tau_bench, inspect_log)
# What a harness calls its own file. The other files in and under that folder are its logs.
_MAIN_FILES = ("results.tsv", "results.json", "result.json")
_WITH_LOGS = ("ADE-bench table", "Terminal-Bench file", "Harbor trial", "Harbor job")


class _Unknown(InputError):
    """A file that holds no results."""


def read_files(files: Files, options: Options, named: Collection[str]) -> list[Reading]:
    """The readings, in the order of the files. Only those that are `named` must hold results."""
    budget, problems, unknown = Budget(), list[Problem](), list[Problem]()
    is_unknown = False
    found: dict[str, list[Reading]] = {}
    with_logs: dict[PurePosixPath, str] = {}  # each folder's kind
    for name in sorted(_candidates(files, named), key=_main_files_first):
        source = Source(name, files, options, budget)
        is_log = not with_logs.keys().isdisjoint(source.path.parents)
        if is_log and name not in named and not _could_be_another_run(source.path, with_logs):
            continue
        with collecting(problems):
            try:
                found[name] = _read(source)
            except _Unknown as error:
                if name in named:
                    is_unknown = True
                    raise
                if not is_log:
                    unknown += [each for each in error.problems if each.file]
                continue
            if source.path.name in _MAIN_FILES and found[name][0].kind in _WITH_LOGS:
                with_logs[source.path.parent] = found[name][0].kind
    if problems:
        raise InputError([*problems, *[Problem(READABLE)] * is_unknown])
    readings = _without_retried([each for name in files for each in found.get(name, [])])
    if not any(reading.attempts for reading in readings):
        causes = [each for reading in readings for each in reading.warnings] + unknown[:3]
        causes += [Problem(_RESHAPE)] * any(each.place for each in unknown[:3])
        raise InputError([*causes, Problem(f"No results were found. {READABLE}")])
    terminal_bench.join_model_names(readings)
    if unknown:
        names = listed(list(dict.fromkeys(problem.file for problem in unknown)), most=5)
        readings[0].warnings.append(Problem(f"No results were found in {names}."))
    return readings


def _candidates(files: Files, named: Collection[str]) -> Iterator[str]:
    for name in files:
        is_metadata = name.rpartition("/")[2] == terminal_bench.METADATA
        could_hold = name.lower().endswith(SUFFIXES) and not is_clutter(name)
        if len(files) == 1 or (not is_metadata and (name in named or could_hold)):
            yield name


def _main_files_first(name: str) -> tuple[int, int]:
    folder, _, base = name.rpartition("/")
    depth = folder.count("/") + bool(folder)
    return depth, _MAIN_FILES.index(base) if base in _MAIN_FILES else len(_MAIN_FILES)


def _could_be_another_run(path: PurePosixPath, with_logs: dict[PurePosixPath, str]) -> bool:
    """A file that someone named, beside a harness's own; or a main file one folder below it."""
    if "Harbor trial" in map(with_logs.get, path.parents):  # the agent wrote these
        return False
    if path.parent in with_logs:
        return path.name not in _MAIN_FILES
    return path.name == "results.tsv" or (
        path.name in _MAIN_FILES and path.parent.parent in with_logs
    )


def _read(source: Source) -> list[Reading]:
    if is_archive_name(source.name):
        raise _Unknown("This is an archive. Unpack it first.", file=source.name)
    for harness in _HARNESSES:
        if reading := harness.read(source):
            return [reading]
    if source.documents:
        return [_read_json_table(source)]
    with source.open() as stream:
        if stream.seek(0, io.SEEK_END) > MAX_TABLE_BYTES:
            limit = describe_size(MAX_TABLE_BYTES)
            cause = f"A table may have {limit} at most. Remove long texts, or use JSON Lines."
            raise InputError(cause, file=source.name)
        stream.seek(0)
        data = stream.read()
    try:
        return read_table_file(data, source.name, source.options)
    except NoHeadings as error:
        if ".json" not in source.path.suffix.lower():
            hints = [Problem(_RESHAPE)] * any(problem.place for problem in error.problems)
            raise _Unknown([*error.problems, *hints]) from None
        cause = "This file is empty, or has other text before its JSON. Correct it or remove it."
        # A harness's own file is never passed over, since its trials would not be counted.
        kind = InputError if source.path.name in _MAIN_FILES else _Unknown
        raise kind(cause, file=source.name) from None
    except InputError as error:
        if any(problem.place for problem in error.problems):
            raise
        raise InputError([*error.problems, Problem(READABLE)]) from None


def _read_json_table(source: Source) -> Reading:
    """JSON Lines, a list of objects, or an object with one such list in it."""
    records, shared = source.documents, {}
    if isinstance(source.document, list):
        records = source.document
    elif not _is_row(_cells(source.document)):
        lists = [each for each in as_dict(source.document).values() if as_list(each)]
        if len(lists := [each for each in lists if _is_row(_cells(each[0]))]) == 1:
            records, about = lists[0], _cells(source.document)
            shared = {key: value for key, value in about.items() if _is_about_entry(key)}
    cells = [shared | _cells(record) for record in records]
    blank = {key: "" for each in cells for key in each}
    if source.options.scorer.lower() not in blank and not _is_row(blank):
        raise _Unknown("This JSON is not of a known kind.", file=source.name)
    if len(cells) * len(blank) > MAX_CELLS:
        raise InputError(f"The table has over {MAX_CELLS:,} cells. Split it.", file=source.name)
    rows = [Row(number, blank | each) for number, each in enumerate(cells, 1)]
    return read_rows(rows, source.name, source.options, unit="record")


def _is_about_entry(key: str) -> bool:
    return columns.known_as(key) in columns.ROLES["entry"] or columns.is_set_up(key)


def _is_row(cells: Collection[str]) -> bool:
    return {"item", "result"} <= set(map(columns.meaning, cells))


def _cells(record: Any) -> dict[str, str]:
    """An object's values, and those of the objects in it, such as `metrics` or `metadata`."""
    cells, inner = {}, {}
    for key, value in as_dict(record).items():
        heading = as_text(key).lower()
        if heading == "tags" and isinstance(value, dict | list):
            pairs = [f"{as_text(k)}={as_text(v)}" for k, v in as_dict(value).items()]
            cells[heading] = "; ".join([*pairs, *map(as_text, as_list(value))])
        elif isinstance(value, dict):
            is_wrapper = heading in ("metadata", "metrics", "scores", "config", "usage", "result")
            for name, each in value.items():
                own = as_text(name).lower()
                if not isinstance(each, dict | list):
                    inner[own if is_wrapper else f"{heading}_{own}"] = as_text(each)
        elif not isinstance(value, list):
            cells[heading] = as_text(value)
    return inner | cells


def _without_retried(readings: list[Reading]) -> list[Reading]:
    finished = {each.retry[0] for each in readings if each.retry and each.retry[1]}
    for reading in readings:
        if reading.retry and reading.retry[0] in finished and not reading.retry[1]:
            cause = "This run was tried again in another log, so this one was left out."
            reading.warnings = [Problem(cause, reading.attempts[0].file)]
            reading.attempts = []
    return readings
