"""The rows in which the submit page lists a pending upload's files. No Django."""

from collections import Counter
from typing import TypedDict

from judging.core.errors import Problem
from portal.submissions.upload.file_list import PAGE, ROLES, UNUSED, FileList
from portal.submissions.upload.result_files import RESULTS

# Of each role. The rest share one row, since a form can have only so many fields.
_MOST_ROWS = 20
_ORDER = ["", PAGE, RESULTS, "metadata", "prompt", "trajectory", UNUSED]


class Row(TypedDict):
    paths: list[str]
    role: str  # "" for a book whose run is not known
    bytes: int
    words: int | None
    is_refused: bool


def rows_of(
    files: FileList, roles: dict[str, str], problems: list[Problem], words: dict[str, int]
) -> list[Row]:
    def place(path: str) -> tuple[int, int, str]:
        if (role := roles[path]) == PAGE:
            return _ORDER.index(role), positions[path], path
        return (-1, int(role), path) if role.isdigit() else (_ORDER.index(role), 0, path)

    positions = {path: position for position, path in enumerate(roles)}
    refused = {problem.file for problem in problems}
    rows: list[Row] = []
    counts: Counter[str] = Counter()
    for part in sorted(files.parts, key=lambda part: place(part.path)):
        role = roles[part.path]
        counts[role] += 1
        if counts[role] <= _MOST_ROWS:
            count = words.get(part.path)
            rows.append(Row(paths=[], role=role, bytes=0, words=count, is_refused=False))
        rows[-1]["paths"].append(part.path)
        rows[-1]["bytes"] += part.size
        rows[-1]["is_refused"] |= part.path in refused
    return rows


def role_choices(run_count: int, *, are_pages: bool = False) -> dict[str, str]:
    runs = {str(run): f"Book of run {run}" for run in range(1, run_count + 1)}
    books = {PAGE: "Page of the book"} if are_pages else runs
    return books | {role: role.capitalize() for role in ROLES} | {UNUSED: "Not used"}
