"""What an upload contains: its books by run, metadata, prompts and trajectories. No Django."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.text import (
    MAX_BOOK_BYTES,
    MEGABYTE,
    check_book_size,
    check_encoding,
    decode_book,
    describe_size,
    reporting_encodings,
)
from judging.core.humanize import listed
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
    role_of,
    run_named_by,
)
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


@contextmanager
def read_upload(files: Sequence[NamedFile], run_count: int) -> Iterator[Upload]:
    """Read named files or an archive, or raise `InputError` with every problem found.

    Prompts and trajectories can be read until the block ends.
    """
    with SpooledTemporaryFile(max_size=8 * MEGABYTE) as spool:
        parts, warnings = gather(files, spool, UPLOAD_LIMITS)
        with reporting_encodings(warnings.append):
            upload = _Reader(parts, warnings, run_count).read()
        yield upload


class _Reader:
    def __init__(self, parts: list[Part], warnings: list[str], run_count: int) -> None:
        self.parts = {part.path: part for part in parts}
        self.roles = {path: role_of(path) for path in self.parts}
        self.warnings = warnings
        self.run_count = run_count
        self.problems: list[Problem] = []
        self.by_ending: dict[str, list[str]] = defaultdict(list)
        for path in self.parts:
            for ending in {path.lower(), posixpath.basename(path).lower()}:
                self.by_ending[ending].append(path)

    def read(self) -> Upload:
        metadata, metadata_path = Metadata(), ""
        books: list[UploadedBook] = []
        with collecting(self.problems):
            metadata, metadata_path = self.read_metadata()
        folder = posixpath.dirname(metadata_path)
        self.mark_prompts(metadata.prompt_files, folder)
        with collecting(self.problems):
            books = self.read_books(
                self.declared_books(metadata.books, folder) or self.find_books()
            )
        if self.problems:
            raise InputError(self.problems)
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
        paths = self.with_role(Role.METADATA)
        if not paths:
            return Metadata(), ""
        depth = min(path.count("/") for path in paths)
        first, *rivals = [path for path in paths if path.count("/") == depth]
        for path in (first, *rivals):
            if self.parts[path].size > MAX_METADATA_BYTES:
                limit = describe_size(MAX_METADATA_BYTES)
                raise InputError(f"Metadata is limited to {limit}. Shorten it.", file=path)
        data = self.parts[first].read()
        if any(self.parts[path].read() != data for path in rivals):
            names = listed([first, *rivals])
            raise InputError(f"The upload has different metadata files: {names}. Keep one.")
        metadata, warnings = read_metadata(data, first)
        metadata, figure_warnings = fit_to_runs(metadata, self.run_count)
        self.warnings += warnings + figure_warnings
        for path in (first, *rivals):
            del self.roles[path]
        return metadata, first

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
            elif self.roles[path] not in (Role.RESULT, Role.METADATA):
                self.roles[path] = Role.PROMPT
        if absent:
            self.warnings.append(f"prompt_files names files that were not sent: {listed(absent)}.")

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
                "prompt_files or put it in a folder named prompts or trajectories."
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
