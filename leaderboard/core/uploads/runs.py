"""Which of an entry's files are its books, and which book is which run."""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from pathlib import PurePosixPath

from judging.core.errors import InputError
from judging.core.humanize import listed

BOOK_SUFFIXES = (".md", ".markdown", ".txt")
CONVERTED_SUFFIXES = (".docx", ".html", ".htm")

_RUN_MARK = re.compile(r"(?:(?<![a-z])|(?<=book))(?:run|r|trial|attempt)[\s_.#(-]*(\d{1,6})(?!\d)")
_BOOK_WORD = re.compile(r"(?<![a-z])book(?!s?[a-z]{4})")
_ABOUT = re.compile(r"(readme|licen[cs]e|changelog|notice|notes?|todo|requirements)(?![a-z])")
_RESULT = re.compile(r"judge_record|verified_(entry|verdicts)")
_PROMPT = re.compile(r"prompt|scaffold|(?<![a-z])brief|instructions|^(agents|claude|gemini|skill)$")
_SYSTEM_PROMPT = re.compile(r"(system|developer)(\.txt|[\s_-]?(message|msg)\.\w+)")
_TRAJECTORY = re.compile(r"trajector|transcript|(?<![a-z])traces?(?![a-z])")
_PROMPT_FOLDERS = {"prompt", "prompts", "prompt_files", "scaffold"}
_TRAJECTORY_FOLDERS = {"trajectory", "trajectories", "transcripts", "traces", "logs"}
_DOCUMENT_SUFFIXES = (
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages"),
    *(".html", ".htm", ".mht", ".mhtml", ".webarchive"),
)


class Role(Enum):
    BOOK = auto()  # may be a book; `assign_runs` decides
    DOCUMENT = auto()  # a PDF, Word file or web page, perhaps sent in place of a book
    METADATA = auto()
    PROMPT = auto()
    TRAJECTORY = auto()
    RESULT = auto()  # a judge record or verified file
    ABOUT = auto()  # a README, licence or notes
    OTHER = auto()


def role_of(path: str) -> Role:
    """What a file seems to be, from its path within the entry's folder."""
    file = PurePosixPath(path.lower())
    folders = set(file.parts[:-1])
    if _RESULT.match(file.stem):
        return Role.RESULT
    if folders & _TRAJECTORY_FOLDERS:
        return Role.TRAJECTORY
    if folders & _PROMPT_FOLDERS:
        return Role.PROMPT
    if re.fullmatch(r"metadata( ?\(\d+\))?\.ya?ml(\.txt)?", file.name):
        return Role.METADATA
    if _ABOUT.match(file.stem):
        return Role.ABOUT
    if not (_BOOK_WORD.search(file.stem) and file.suffix in BOOK_SUFFIXES):
        if _TRAJECTORY.search(file.stem) or file.suffix == ".jsonl":
            return Role.TRAJECTORY
        if _PROMPT.search(file.stem):
            return Role.PROMPT
    if file.suffix in BOOK_SUFFIXES:
        return Role.BOOK
    return Role.DOCUMENT if file.suffix in _DOCUMENT_SUFFIXES else Role.OTHER


def uploaded_role_of(path: str) -> Role:
    """Like `role_of`, but an upload's `system.txt` is its system prompt."""
    role = role_of(path)
    is_prompt = role is Role.BOOK and _SYSTEM_PROMPT.fullmatch(PurePosixPath(path.lower()).name)
    return Role.PROMPT if is_prompt else role


def is_convertible(path: str) -> bool:
    return path.lower().endswith(CONVERTED_SUFFIXES)


def possible_books(roles: Mapping[str, Role | None], run_count: int) -> list[str]:
    """The text files that may be books. Word and HTML files count only if those are too few."""
    texts = [path for path, role in roles.items() if role is Role.BOOK]
    documents = [p for p, role in roles.items() if role is Role.DOCUMENT and is_convertible(p)]
    return sorted(texts if len(choose_books(texts)) >= run_count else texts + documents)


def is_named_book(path: str) -> bool:
    return bool(_BOOK_WORD.search(_stem(path)))


def choose_books(paths: Sequence[str]) -> list[str]:
    """The paths that are named like books, if there are several. Otherwise all the paths."""
    marked = {path for path in paths if is_named_book(path)}
    taken = {None, *map(run_named_by, marked)}
    marked |= {path for path in paths if _mark(_stem(path)) not in taken}
    return [path for path in paths if path in marked] if len(marked) > 1 else list(paths)


def are_numbered_in_full(paths: Sequence[str], run_count: int) -> bool:
    """Whether there is just one file for each run, whatever else their names say."""
    runs = list(range(1, run_count + 1))
    return any(sorted(_numbers(paths, read)) == runs for read in _NUMBERINGS)


def assign_runs(paths: Sequence[str], run_count: int) -> tuple[list[str], list[str]]:
    """The books' paths in run order, with a warning if the names do not show the order."""
    if len(paths) != run_count:
        raise InputError(_wrong_count(paths, run_count))
    if run_count == 1:
        return list(paths), []
    numbered = [found for read in _NUMBERINGS if (found := _numbers(paths, read))]
    for numbers in numbered:
        if sorted(numbers) == list(range(1, run_count + 1)):
            return [numbers[run] for run in sorted(numbers)], []
    _refuse_shared_run(paths)
    ordered = [numbered[0][n] for n in sorted(numbered[0])] if numbered else _by_name(paths)
    order = ", ".join(f"{path} is run {run}" for run, path in enumerate(ordered, 1))
    return ordered, [f"The names do not number the runs 1 to {run_count}, so {order}."]


def run_named_by(path: str) -> int | None:
    """The run that a file's name, or else its folder's, gives explicitly: `r2`, `run 2`."""
    return _mark(f"{_folder(path)}/{_stem(path)}")


def without_run_mark(name: str) -> str:
    return re.sub(_RUN_MARK.pattern, "", name, flags=re.IGNORECASE)


def natural_key(name: str) -> list[str]:
    """Sorts 2 before 10."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]


def _stem(path: str) -> str:
    return PurePosixPath(path.lower()).stem


def _folder(path: str) -> str:
    return str(PurePosixPath(path.lower()).parent)


def _mark(text: str) -> int | None:
    marks = _RUN_MARK.findall(text)
    return int(marks[-1]) if marks else None


def _number(text: str, position: int) -> int | None:
    numbers = re.findall(r"\d{1,18}", text)
    return int(numbers[position]) if numbers else None


# Ways to read a run's number from a path, the most explicit first.
_NUMBERINGS: tuple[Callable[[str], int | None], ...] = (
    run_named_by,
    lambda path: _mark(_folder(path)),
    lambda path: _mark(_stem(path)) or _number(_stem(path), -1),
    lambda path: _number(_stem(path), -1),
    lambda path: _number(_stem(path), 0),
    lambda path: _number(_folder(path), -1),
)


def _numbers(paths: Sequence[str], read: Callable[[str], int | None]) -> dict[int, str]:
    """Paths by number, if `read` gives each path a different number."""
    numbers = {number: path for path in paths if (number := read(path)) is not None}
    return numbers if len(numbers) == len(paths) else {}


def _refuse_shared_run(paths: Sequence[str]) -> None:
    marks = [run_named_by(path) for path in paths]
    if None in marks or len(set(marks)) in (1, len(paths)):
        return  # the same number on every file is part of a name, such as a model's
    run = next(mark for mark in marks if marks.count(mark) > 1)
    sharing = " and ".join(path for path, mark in zip(paths, marks, strict=True) if mark == run)
    raise InputError(f"{sharing} are both named as run {run}. Give each run one book.")


def _by_name(paths: Sequence[str]) -> list[str]:
    return sorted(paths, key=lambda path: (natural_key(f"{_folder(path)}/{_stem(path)}"), path))


def _wrong_count(paths: Sequence[str], run_count: int) -> str:
    needed = "1 book is" if run_count == 1 else f"{run_count} books are"
    found = f"found {len(paths)}: {listed(_by_name(paths))}" if paths else "found none"
    remedy = "Add each missing book as a .md, .txt, .docx or .html file"
    if len(paths) > run_count:
        remedy = "Remove the others"
    return f"{needed} needed, one for each run, but {found}. {remedy}; name them like book_r1.md."
