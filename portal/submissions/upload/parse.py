"""What an upload contains: its books by run, metadata, prompts and trajectories. No Django."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from tempfile import SpooledTemporaryFile

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.text import (
    MAX_BOOK_BYTES,
    MEGABYTE,
    check_book_size,
    check_encoding,
    decode_book,
    describe_size,
)
from judging.core.formats.warnings import reporting_warnings
from judging.core.humanize import listed
from leaderboard.core.graded_tasks.results import GradedEntry
from leaderboard.core.uploads.archives import ArchiveLimits
from leaderboard.core.uploads.metadata import (
    MAX_METADATA_BYTES,
    Metadata,
    fit_to_runs,
    read_metadata,
)
from leaderboard.core.uploads.runs import (
    BOOK_SUFFIXES,
    Role,
    are_numbered_in_full,
    assign_runs,
    choose_books,
    run_named_by,
)
from portal.submissions.upload.file_list import ROLES, UNUSED, FileList, role_given
from portal.submissions.upload.unpack import NamedFile, Part, gather

UPLOAD_LIMITS = ArchiveLimits()
_SHORT_BOOK_WORDS = 50


@dataclass(frozen=True)
class UploadedBook:
    run: int
    path: str
    data: bytes
    text: str
    words: int


@dataclass(frozen=True)
class Upload:
    books: list[UploadedBook]
    metadata: Metadata
    metadata_path: str  # empty when no metadata file was sent
    prompts: list[Part]
    trajectories: list[Part]
    warnings: list[str]
    # On a task board, in place of books: the files, what they hold, and that in plain lines.
    results: list[Part] = field(default_factory=list)
    graded: GradedEntry | None = None
    summary: list[str] = field(default_factory=list)

    @property
    def run_count(self) -> int:
        return len(self.graded.runs if self.graded else self.books)


@dataclass(frozen=True)
class Reading:
    """How far a list of files could be read. `upload` is None if there are problems."""

    upload: Upload | None
    problems: list[Problem]
    metadata: Metadata | None  # None unless a metadata file was read
    roles: dict[str, str]  # each file's, as in `FileList.roles`; "" for a book without a run
    words: dict[str, int]


@contextmanager
def read_upload(files: Sequence[NamedFile] | FileList, run_count: int) -> Iterator[Upload]:
    """Read named files or an archive, or raise `InputError` with every problem found.

    Prompts and trajectories can be read until the block ends.
    """
    with SpooledTemporaryFile(max_size=8 * MEGABYTE) as spool:
        warnings: list[str] = []
        if not isinstance(files, FileList):
            parts, warnings = gather(files, spool, UPLOAD_LIMITS)
            files = FileList(parts)
        reading = survey(files, run_count, warnings)
        if reading.upload is None:
            raise InputError(reading.problems)
        yield reading.upload


def survey(files: FileList, run_count: int, warnings: Sequence[str] = ()) -> Reading:
    reader = _Reader(files, list(warnings), run_count)
    with reporting_warnings(reader.warnings.append):
        return reader.read()


def read_metadata_among(
    parts: list[Part], chosen: Container[str]
) -> tuple[Metadata, list[str], list[str]]:
    """The metadata nearest to the top folder, the paths of its copies there, and warnings."""
    parts = [part for part in parts if part.path in chosen] or parts
    if not parts:
        return Metadata(), [], []
    depth = min(part.path.count("/") for part in parts)
    first, *rivals = [part for part in parts if part.path.count("/") == depth]
    for part in (first, *rivals):
        if part.size > MAX_METADATA_BYTES:
            limit = describe_size(MAX_METADATA_BYTES)
            raise InputError(f"Metadata is limited to {limit}. Shorten it.", file=part.path)
    data, paths = first.read(), [part.path for part in (first, *rivals)]
    if any(part.read() != data for part in rivals):
        raise InputError(f"The upload has different metadata files: {listed(paths)}. Keep one.")
    metadata, warnings = read_metadata(data, first.path)
    return metadata, paths, warnings


class _Reader:
    def __init__(self, files: FileList, warnings: list[str], run_count: int) -> None:
        self.parts = {part.path: part for part in files.parts}
        self.chosen = files.roles
        self.roles = {path: role for path in self.parts if (role := role_given(path, self.chosen))}
        self.words: dict[str, int] = {}
        self.warnings = warnings
        self.run_count = run_count
        self.problems: list[Problem] = []
        self.by_ending: dict[str, list[str]] = defaultdict(list)
        for path in self.parts:
            for ending in {path.lower(), posixpath.basename(path).lower()}:
                self.by_ending[ending].append(path)

    def read(self) -> Reading:
        metadata, metadata_path = Metadata(), ""
        paths: list[str] = []
        books: list[UploadedBook] = []
        with collecting(self.problems):
            metadata, metadata_path = self.read_metadata()
        folder = posixpath.dirname(metadata_path)
        self.mark_prompts(metadata.prompt_files, folder)
        with collecting(self.problems):
            paths = (
                self.chosen_books()
                or self.declared_books(metadata.books, folder)
                or self.find_books()
            )
            books = self.read_books(paths)
        roles = self.roles_as_read(paths, metadata_path)
        upload = None if self.problems else self.upload(books, metadata, metadata_path)
        return Reading(
            upload, self.problems, metadata if metadata_path else None, roles, self.words
        )

    def roles_as_read(self, books: list[str], metadata_path: str) -> dict[str, str]:
        names = {role: name for name, role in ROLES.items()}
        if metadata_path:
            del names[Role.METADATA]
        roles = dict.fromkeys(self.parts, UNUSED)
        roles |= {path: names[role] for path, role in self.roles.items() if role in names}
        roles |= {metadata_path: "metadata"} if metadata_path else {}
        if books:
            return roles | {path: str(run) for run, path in enumerate(books, 1)}
        # The books could not be placed, so show the runs that were chosen or that are clear.
        runs = {p: self.chosen.get(p) or str(run_named_by(p)) for p in self.with_role(Role.BOOK)}
        uses = Counter(runs.values())
        known = set(map(str, range(1, self.run_count + 1)))
        return roles | {
            path: run if run in known and (path in self.chosen or uses[run] == 1) else ""
            for path, run in runs.items()
        }

    def upload(self, books: list[UploadedBook], metadata: Metadata, metadata_path: str) -> Upload:
        for book in books:
            del self.roles[book.path]
        self.warn_of_ignored_files()
        prompts = [self.parts[path] for path in self.with_role(Role.PROMPT)]
        trajectories = [self.parts[path] for path in self.with_role(Role.TRAJECTORY)]
        for prompt in prompts:
            if prompt.size <= MAX_BOOK_BYTES:  # a larger one is not loaded
                check_encoding(prompt.read(), prompt.path)
        if metadata.trajectories_included and not trajectories:
            self.warnings.append(f"{metadata_path} mentions trajectories, but none were found.")
        # What was really sent replaces what the file says was sent.
        metadata = replace(
            metadata,
            prompt_files=tuple(prompt.path for prompt in prompts),
            trajectories_included=bool(trajectories),
            books=(),
        )
        return Upload(books, metadata, metadata_path, prompts, trajectories, self.warnings)

    def with_role(self, *roles: Role) -> list[str]:
        return sorted(path for path, role in self.roles.items() if role in roles)

    def read_metadata(self) -> tuple[Metadata, str]:
        candidates = [self.parts[path] for path in self.with_role(Role.METADATA)]
        metadata, paths, warnings = read_metadata_among(candidates, self.chosen)
        metadata, figure_warnings = fit_to_runs(metadata, self.run_count)
        self.warnings += warnings + figure_warnings
        for path in paths:
            del self.roles[path]
        return metadata, next(iter(paths), "")

    def locate(self, declared: str, folder: str) -> str | None:
        """The file that metadata names, even if the browser dropped its folder."""
        path = posixpath.normpath(posixpath.join(folder, declared.replace("\\", "/")))
        for ending in (path.lower(), posixpath.basename(path).lower()):
            if len(found := self.by_ending.get(ending, [])) == 1 and found[0] in self.roles:
                return found[0]
        return None

    def mark_prompts(self, declared: Sequence[str], folder: str) -> None:
        absent = []
        for name in declared:
            if (path := self.locate(name, folder)) is None:
                absent.append(name)
            elif path not in self.chosen and self.roles[path] not in (Role.RESULT, Role.METADATA):
                self.roles[path] = Role.PROMPT
        if absent:
            self.warnings.append(f"prompt_files names files that were not sent: {listed(absent)}.")

    def chosen_books(self) -> list[str]:
        """The books in run order, if the person gave any its run. The others fill the gaps."""
        runs = {str(run): "" for run in range(1, self.run_count + 1)}
        for path in self.with_role(Role.BOOK):
            if (run := self.chosen.get(path, "")) in runs:
                if runs[run]:
                    both = f"{runs[run]} and {path} are both the book of run {run}"
                    raise InputError(f"{both}. Give one of them another role.")
                runs[run] = path
        gaps = [run for run, path in runs.items() if not path]
        if len(gaps) == self.run_count:
            return []
        others = [path for path in self.with_role(Role.BOOK) if path not in runs.values()]
        for path in list(others):
            if (run := str(run_named_by(path))) in gaps:
                runs[run] = path
                gaps.remove(run)
                others.remove(path)
        if len(gaps) == len(others) == 1:
            runs[gaps[0]] = others[0]
        elif gaps:
            missing = listed([f"run {run}" for run in gaps])
            raise InputError(f"There is no book for {missing}. Add it, or give a file that role.")
        return list(runs.values())

    def declared_books(self, declared: Sequence[str], folder: str) -> list[str]:
        paths = [path for name in declared if (path := self.locate(name, folder))]
        if len(declared) == len(set(paths)) == self.run_count:
            return paths
        if declared:
            self.warnings.append(
                "The metadata's list of books does not match the files, so file names were used."
            )
        return []

    def find_books(self) -> list[str]:
        paths = self.with_role(Role.BOOK)
        if not are_numbered_in_full(paths, self.run_count):
            paths = choose_books(paths) or self.books_under_other_names()
        if len(paths) < self.run_count and (documents := self.with_role(Role.DOCUMENT)):
            raise InputError(map(_not_a_book, documents[:8]))
        try:
            ordered, warnings = assign_runs(paths, self.run_count)
        except InputError as error:
            others = self.with_role(Role.BOOK, Role.ABOUT, Role.PROMPT, Role.OTHER)
            if len(paths) < self.run_count and (others := sorted(set(others) - set(paths))):
                raise InputError(f"{error} Not read as books: {listed(others)}.") from None
            raise
        self.warnings += warnings
        return ordered

    def books_under_other_names(self) -> list[str]:
        """If there are no other books, accept names like `run1/README.md` or `new_prompt_r1.md`."""
        for role in (Role.ABOUT, Role.PROMPT):
            paths = [
                path
                for path in self.with_role(role)
                if path.lower().endswith(BOOK_SUFFIXES) and run_named_by(path)
            ]
            if len(paths) == self.run_count:
                self.warnings.append(f"No other books were found. Using: {listed(paths)}.")
                return paths
        return []

    def read_books(self, paths: Sequence[str]) -> list[UploadedBook]:
        books = []
        seen: dict[str, str] = {}
        for run, path in enumerate(paths, 1):
            with collecting(self.problems):
                check_book_size(self.parts[path].size, path)
                data = self.parts[path].read()
                text = decode_book(data, path)
                words = text.split()
                self.words[path] = len(words)
                if (twin := seen.setdefault(" ".join(words), path)) != path:
                    raise InputError(
                        f"This is the same book as {twin}. Send each run's own book.", file=path
                    )
                books.append(UploadedBook(run, path, data, text, len(words)))
                self.warn_about_text(books[-1])
        return books

    def warn_about_text(self, book: UploadedBook) -> None:
        # Length in characters too, since some scripts put no spaces between words.
        if book.words < _SHORT_BOOK_WORDS and len(book.text) < 10 * _SHORT_BOOK_WORDS:
            self.warnings.append(f"{book.path} is very short. Check that it is the whole book.")
        if "\ufffd" in book.text:
            self.warnings.append(f"{book.path} has unreadable characters, shown as \ufffd.")

    def warn_of_ignored_files(self) -> None:
        if results := self.with_role(Role.RESULT):
            self.warnings.append(
                "Judge records and verified files are ignored, because every book is judged here: "
                f"{listed(results)}."
            )
        if others := self.with_role(Role.BOOK, Role.DOCUMENT, Role.METADATA, Role.OTHER):
            self.warnings.append(
                f"These files were ignored: {listed(others)}. To keep one, list it under "
                "prompt_files, put it in a folder named prompts or trajectories, or give it a "
                "role on the submit page."
            )


def _not_a_book(path: str) -> Problem:
    suffix = posixpath.splitext(path)[1].lower()
    if suffix == ".pdf":
        kind = "a PDF"
    elif "ht" in suffix or suffix == ".webarchive":
        kind = "a saved web page (HTML)"
    else:
        kind = "a Word or other word-processor file"
    return Problem(f"This is {kind}. Send the book as Markdown: .md, .markdown or .txt.", path)
