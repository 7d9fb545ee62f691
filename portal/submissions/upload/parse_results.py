"""What an upload to a task board contains: one entry's results, and its metadata. No Django."""

import re
from dataclasses import dataclass, fields, replace

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.warnings import reporting_warnings
from leaderboard.core.graded_tasks.one_entry import SeveralEntries
from leaderboard.core.graded_tasks.options import UNNAMED, Options
from leaderboard.core.graded_tasks.results import GradedTasks
from leaderboard.core.uploads.metadata import Metadata, fit_to_runs
from portal.submissions.upload import result_files
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.parse import Reading, Upload, read_metadata_among

ALL = "all"  # in place of an entry's name: the files are runs of one entry
# They are stored while the request waits.
MOST_TRIALS = 100_000
_MISSING = "--missing-as-fail"
# The reader's messages offer the flags of `import_results`. A team has only some of them.
_REWORDED = (
    (r"or choose: --partial skip.*", f"or count them as failures with {_MISSING}."),
    (r"--blank-as-fail", _MISSING),
    (r"Import fewer at once", "Send fewer runs"),
    (r", or start another board| To keep them, import every .*", ""),
    (r", or [^.,]*--(pass-mark|max-score|cluster-by|scorer).*?(?=\.( |$))", ""),
    (r"(?<=\.) (?:(?!\. ).)*--(pass-mark|max-score|cluster-by|scorer).*?\.(?= |$)", ""),
)


@dataclass(frozen=True)
class Choices:
    """What a team decides about its files. The board decides the tasks, the scale and the tags."""

    entry: str = ""  # where the files hold several
    entry_by: str = ""
    missing_as_fail: bool = False
    files_are: str = ""  # for books: "runs" or "pages", where several files could be either


@dataclass(frozen=True)
class ResultReading(Reading):
    entries: list[str]  # the names of all the entries in the files, if there are several
    has_gaps: bool  # some results are missing, and the team has not said what they count as


def survey_results(files: FileList, board: Options, choices: Choices) -> ResultReading:
    """`board` has the options of the task board."""
    problems: list[Problem] = []
    warnings: list[str] = []
    written, path, tasks, entries = Metadata(), "", None, list[str]()
    with collecting(problems), reporting_warnings(warnings.append):
        candidates = result_files.with_role(files, "metadata")
        written, paths, notes = read_metadata_among(candidates, files.roles)
        path = next(iter(paths), "")
        warnings += notes
    try:
        tasks = _read(files, board, choices)
        entries = tasks.offered
    except SeveralEntries as error:
        problems += error.problems
        entries = error.names
        if choices.entry == ALL:
            problems.append(
                Problem(
                    "Their names or settings differ. To join them, name the columns that they share"
                    " in --entry-by, and remove any column called entry."
                )
            )
    except InputError as error:
        problems += [replace(each, cause=_for_a_team(each.cause)) for each in error.problems]
    upload = None if problems or not tasks else _upload(files, tasks, written, path, warnings)
    return ResultReading(
        upload,
        problems,
        upload.metadata if upload else written if path else None,
        roles=result_files.roles_of(files),
        words={},
        entries=entries,
        has_gaps=any(_MISSING in problem.cause for problem in problems),
    )


def _read(files: FileList, board: Options, choices: Choices) -> GradedTasks:
    options = replace(
        board,
        only_entry="" if choices.entry == ALL else choices.entry,
        entry=UNNAMED if choices.entry == ALL else "",
        entry_by=[choices.entry_by] if choices.entry_by else [],
        blank_fails=choices.missing_as_fail,
        most_trials=MOST_TRIALS,
    )
    return result_files.read(files, options)


def _upload(
    files: FileList, tasks: GradedTasks, written: Metadata, path: str, warnings: list[str]
) -> Upload:
    """What a metadata file says replaces what the results say."""
    graded = tasks.entries[0]
    written, unfit = fit_to_runs(written, len(graded.runs))
    given = {f.name: value for f in fields(written) if (value := getattr(written, f.name))}
    name = graded.metadata.system_name
    found = replace(graded.metadata, system_name="" if name.startswith(UNNAMED) else name)
    metadata = replace(found, **{"extras": {}} | given)
    return Upload(
        books=[],
        metadata=replace(metadata, prompt_files=(), trajectories_included=False, books=()),
        metadata_path=path,
        prompts=[],
        trajectories=[],
        warnings=[*map(_for_a_team, tasks.warnings), *warnings, *unfit],
        results=result_files.with_role(files, result_files.RESULTS),
        graded=graded,
        # The board keeps its own tags and clusters.
        summary=[line for line in tasks.summary if not line.startswith(("Tags:", "Clusters:"))],
    )


def _for_a_team(message: str) -> str:
    for pattern, words in _REWORDED:
        message = re.sub(pattern, words, message)
    return message
