"""Which of the files that were sent to a task board may hold results. No Django."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import IO

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.warnings import reporting_warnings
from judging.core.humanize import counted, listed
from leaderboard.core.graded_tasks.files import READABLE, SUFFIXES
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results import GradedTasks, read_graded
from leaderboard.core.uploads.archives import ArchiveLimits, is_archive_name
from leaderboard.core.uploads.runs import Role, role_of
from portal.submissions.upload.file_list import UNUSED, FileList
from portal.submissions.upload.unpack import NamedFile, Part, as_sent, unpacked

RESULTS = "results"
ROLES = {RESULTS: "Results", "metadata": "Metadata", UNUSED: "Not used"}
# A harness writes a folder of logs for each trial.
LIMITS = ArchiveLimits(members=20_000)
# The browser uses this pattern too, so that a folder's logs are not even sent.
WANTED = (
    r"^(?!.*/(agent|agent-logs|verifier|artifacts|panes|sessions)/(?!(.*/)?results?\.\w+$))"
    r"(?!.*/config\.json$)"
    rf".*({'|'.join(map(re.escape, SUFFIXES))}|metadata[^/]*\.ya?ml)$"
)


def is_wanted(path: str) -> bool:
    """A file that is chosen alone is always read, whatever its name."""
    return "/" not in path or bool(re.match(WANTED, path, re.IGNORECASE))


def _role(path: str, files: FileList) -> str:
    is_metadata = role_of(posixpath.basename(path)) is Role.METADATA
    return files.roles.get(path, "metadata" if is_metadata else RESULTS)


def roles_of(files: FileList) -> dict[str, str]:
    return {part.path: _role(part.path, files) for part in files.parts}


def with_role(files: FileList, role: str) -> list[Part]:
    return [part for part in files.parts if _role(part.path, files) == role]


def read(files: FileList, options: Options) -> GradedTasks:
    """Runs are in the order of their paths, with run2 before run10."""
    parts = with_role(files, RESULTS)
    if not parts:
        raise InputError(f"There are no result files. {READABLE}")
    parts.sort(key=lambda part: re.sub(r"\d+", lambda digits: digits[0].zfill(20), part.path))
    loose = [part.path for part in parts if "/" not in part.path]
    guesses: list[str] = []
    with reporting_warnings(guesses.append):
        tasks = read_graded({part.path: part.open() for part in parts}, options, named=loose)
    return replace(tasks, warnings=list(dict.fromkeys([*guesses, *tasks.warnings])))


def add(files: FileList, sent: Sequence[NamedFile], spool: IO[bytes]) -> list[Problem]:
    """Add files and the members of archives. Folders are kept, since they tell runs apart.

    `spool` gets the members, and must outlive the list.
    """
    problems: list[Problem] = []
    found: list[Part] = []
    for part in as_sent(sent, LIMITS) if sent else []:
        with collecting(problems):
            is_archive = is_archive_name(part.path) and "/" not in part.path
            found += _members(part, spool, files.notes) if is_archive else [part]
    wanted = [part for part in found if is_wanted(part.path)]
    new = {part.path: part for part in _in_own_folders(wanted)}
    if sent and not (new or problems):
        problems.append(Problem(f"No result files were found. {READABLE}"))
    elif left_out := len(found) - len(new):
        files.notes.append(
            f"Left out {counted(left_out, 'log or other file', 'logs and other files')}."
        )
    if old := [part.path for part in files.parts if part.path in new]:
        files.notes.append(f"The new files replace {listed(old)}.")
    files.parts = list(({part.path: part for part in files.parts} | new).values())
    files.check_limits(LIMITS)
    return problems


def _members(archive: Part, spool: IO[bytes], notes: list[str]) -> list[Part]:
    """In a folder named after the archive, unless they are in one already."""
    # The limit is for all archives together.
    room = replace(LIMITS, unpacked_bytes=LIMITS.unpacked_bytes - spool.seek(0, 2))
    members = list(unpacked(archive, spool, room, notes))
    if not members:
        raise InputError("This archive has no files.", file=archive.path)
    if posixpath.commonpath([posixpath.dirname(member.path) for member in members]):
        return members
    folder = re.sub(r"(\.tar)?\.\w+$", "", archive.path)
    return [replace(member, path=f"{folder}/{member.path}") for member in members]


def _in_own_folders(parts: list[Part]) -> list[Part]:
    """curl sends names without folders, so the files of five runs may have the same names."""
    uses, seen = Counter(part.path for part in parts), Counter[str]()
    placed = []
    for part in parts:
        seen[part.path] += 1
        path = f"{seen[part.path]}/{part.path}" if uses[part.path] > 1 else part.path
        placed.append(replace(part, path=path))
    return placed
