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
    check_encoding,
    describe_size,
)
from judging.core.formats.warnings import reporting_warnings
from judging.core.humanize import listed
from leaderboard.core.graded_tasks.results import GradedEntry
from leaderboard.core.uploads import pages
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
    is_convertible,
    is_named_book,
    possible_books,
    run_named_by,
)
from portal.submissions.upload.book_files import UploadedBook as UploadedBook
from portal.submissions.upload.book_files import read_books
from portal.submissions.upload.file_list import PAGE, ROLES, UNUSED, FileList, role_given
from portal.submissions.upload.unpack import NamedFile, Part, gather

UPLOAD_LIMITS = ArchiveLimits()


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
    # Whether the person should be offered the choice between runs and pages.
    has_several_pages: bool = field(default=False, kw_only=True)


@contextmanager
def read_upload(
    files: Sequence[NamedFile] | FileList, run_count: int, files_are: str = ""
) -> Iterator[Upload]:
    """Read named files or an archive, or raise `InputError` with every problem found.

    `files_are` says if several files are runs or pages. Parts can be read until the block ends.
    """
    with SpooledTemporaryFile(max_size=8 * MEGABYTE) as spool:
        warnings: list[str] = []
        can_ask = isinstance(files, FileList)  # it comes from the submit page
        if not isinstance(files, FileList):
            parts, warnings = gather(files, spool, UPLOAD_LIMITS)
            files = FileList(parts)
        reading = survey(files, run_count, warnings, files_are=files_are, can_ask=can_ask)
        if reading.upload is None:
            raise InputError(reading.problems)
        yield reading.upload


def survey(
    files: FileList,
    run_count: int,
    warnings: Sequence[str] = (),
    *,
    files_are: str = "",
    can_ask: bool = False,
) -> Reading:
    """With `can_ask`, files are not taken for runs only because their number is right."""
    if files_are not in ("", pages.RUNS, pages.PAGES):
        raise InputError("Write runs or pages.", place="files_are")
    reader = _Reader(files, list(warnings), run_count, files_are, can_ask)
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
    def __init__(
        self, files: FileList, warnings: list[str], run_count: int, files_are: str, can_ask: bool
    ) -> None:
        self.parts = {part.path: part for part in files.parts}
        self.chosen = files.roles
        self.roles = {path: role for path in self.parts if (role := role_given(path, self.chosen))}
        self.words: dict[str, int] = {}
        self.warnings = warnings
        self.run_count, self.files_are, self.can_ask = run_count, files_are, can_ask
        self.declared_prompts: set[str] = set()
        self.problems: list[Problem] = []
        self.by_ending: dict[str, list[str]] = defaultdict(list)
        for path in self.parts:
            for ending in {path.lower(), posixpath.basename(path).lower()}:
                self.by_ending[ending].append(path)

    def read(self) -> Reading:
        metadata, metadata_path = Metadata(), ""
        runs: list[list[str]] = []  # the files of each book
        books: list[UploadedBook] = []
        with collecting(self.problems):
            metadata, metadata_path = self.read_metadata()
        folder = posixpath.dirname(metadata_path)
        self.mark_prompts(metadata.prompt_files, folder)
        with collecting(self.problems):
            if self.files_are == pages.PAGES:
                runs = self.joined_books()
            elif paths := self.chosen_books() or self.declared_books(metadata.books, folder):
                runs = [[path] for path in paths]
            else:
                runs = self.find_books()
            parts = [[self.parts[path] for path in run] for run in runs]
            books = read_books(parts, self.problems, self.words)
        roles = self.roles_as_read(runs, metadata_path)
        # Before `upload`, which takes the books out of the roles.
        has_several_pages = self.could_be_pages([path for run in runs for path in run])
        upload = None if self.problems else self.upload(books, metadata, metadata_path)
        return Reading(
            upload,
            self.problems,
            metadata if metadata_path else None,
            roles,
            self.words,
            has_several_pages=has_several_pages,
        )

    def roles_as_read(self, books: list[list[str]], metadata_path: str) -> dict[str, str]:
        names = {role: name for name, role in ROLES.items()}
        if metadata_path:
            del names[Role.METADATA]
        roles = dict.fromkeys(self.parts, UNUSED)
        roles |= {path: names[role] for path, role in self.roles.items() if role in names}
        roles |= {metadata_path: "metadata"} if metadata_path else {}
        if books:
            placed = {
                path: PAGE if paths[1:] else str(run)
                for run, paths in enumerate(books, 1)
                for path in paths
            }
            return placed | roles | placed  # pages first, in their order
        if self.files_are == pages.PAGES:
            return roles | dict.fromkeys(self.pages(), PAGE)
        # The books could not be placed, so show the runs that were chosen or that are clear.
        runs = {p: self.chosen.get(p) or str(run_named_by(p)) for p in self.possible_books()}
        uses = Counter(runs.values())
        known = set(map(str, range(1, self.run_count + 1)))
        return roles | {
            path: run if run in known and (path in self.chosen or uses[run] == 1) else ""
            for path, run in runs.items()
        }

    def upload(self, books: list[UploadedBook], metadata: Metadata, metadata_path: str) -> Upload:
        for book in books:
            for path in [part.path for part in book.sources] or [book.path]:
                del self.roles[path]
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

    def possible_books(self) -> list[str]:
        return possible_books(self.roles, self.run_count)

    def pages(self) -> list[str]:
        """The files that would be joined, if the files are pages."""
        return [
            path
            for path, role in sorted(self.roles.items())
            if (role is Role.BOOK if path in self.chosen else pages.is_page(path))
            and path not in self.declared_prompts
        ]

    def could_be_pages(self, books: list[str]) -> bool:
        """Not if the books' names say what they are, whatever else is beside them."""
        is_clear = len(books) == self.run_count and (
            pages.are_named_as_runs(books) if books[1:] else is_named_book(books[0])
        )
        return len(self.pages()) > 1 and not is_clear

    def content(self, path: str) -> bytes:
        return self.parts[path].open().read(MAX_BOOK_BYTES)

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
                self.declared_prompts.add(path)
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
        others = [path for path in self.possible_books() if path not in runs.values()]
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

    def joined_books(self) -> list[list[str]]:
        books = pages.books_of(self.pages(), self.run_count, self.content)
        joined = {path for book in books for path in book}
        if others := [p for p in sorted(self.roles.keys() - joined) if pages.is_text(p)]:
            self.warnings.append(f"These files were not read as pages: {listed(others)}.")
        return books

    def find_books(self) -> list[list[str]]:
        paths, found = self.possible_books(), self.pages()
        if not are_numbered_in_full(paths, self.run_count):
            paths = choose_books(paths) or self.books_under_other_names()
        if not self.files_are:
            is_whole = len(paths) == self.run_count
            exported = pages.exported(found)
            if exported and not (is_whole and exported.isdisjoint(paths)):
                if self.run_count == 1 or None not in pages.by_run(found):
                    return self.joined_books()
                raise pages.runs_or_pages(found)
            is_unclear = is_whole and not pages.are_named_as_runs(paths)
            if is_unclear and (self.can_ask or pages.seem_to_be_pages(paths, self.content)):
                raise pages.runs_or_pages(paths)
        documents = [path for path in self.with_role(Role.DOCUMENT) if not is_convertible(path)]
        if len(paths) < self.run_count and documents:
            raise InputError(map(_not_a_book, documents[:8]))
        try:
            ordered, warnings = assign_runs(paths, self.run_count)
        except InputError as error:
            others = self.with_role(Role.BOOK, Role.ABOUT, Role.PROMPT, Role.OTHER)
            if len(paths) < self.run_count and (others := sorted(set(others) - set(paths))):
                raise InputError(f"{error} Not read as books: {listed(others)}.") from None
            if len(paths) > self.run_count and not self.files_are:
                raise InputError(f"{error} {pages.HOW_TO_JOIN}") from None
            raise
        hint = "" if self.files_are or pages.are_named_as_runs(paths) else f" {pages.HOW_TO_JOIN}"
        self.warnings += [warning + hint for warning in warnings]
        return [[path] for path in ordered]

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
        documents = [path for path in self.pages() if is_convertible(path)]  # "Our brief.docx"
        return documents if len(documents) == self.run_count else []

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
        cause = "This is a Word or other word-processor file, but not a .docx. Save it as .docx."
        return Problem(cause, path)
    return Problem(f"This is {kind}. Send the book as Markdown: .md, .markdown or .txt.", path)
