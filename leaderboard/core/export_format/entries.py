"""Reading one folder of `submissions/`: metadata, books, prompts and each judge's results."""

import posixpath
import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.text import check_encoding, decode_book
from leaderboard.core.export_format.additions import (
    PROVENANCE,
    Provenance,
    Rulings,
    WithheldFile,
    book_name,
)
from leaderboard.core.export_format.definition import Definition
from leaderboard.core.export_format.folders import Folder
from leaderboard.core.export_format.records import JudgeRecord, read_record
from leaderboard.core.export_format.results import Results
from leaderboard.core.export_format.settings import MAX_RUNS
from leaderboard.core.uploads.archives import clean_path
from leaderboard.core.uploads.metadata import Metadata, read_metadata, unfit_figures
from leaderboard.core.uploads.runs import Role, assign_runs, choose_books, role_of

MAX_SLUG = 200
# The files of one judge have the same suffix: judge_record_x.json, verified_entry_x.json.
RECORD_FILE = re.compile(r"judge_record([^/]*)\.json")
_VERIFIED_FILE = re.compile(r"verified_(?:entry|verdicts)([^/]*)\.json")
_NAMED_LIKE_A_BOOK = re.compile(r"book|r(un)?[ _-]?\d", re.IGNORECASE)


@dataclass(frozen=True)
class BookFile:
    name: str
    data: bytes
    text: str
    path: str = ""  # from the checkout's root


@dataclass(frozen=True)
class Verified:
    """A verified_entry or verified_verdicts file, as published."""

    path: str
    content: dict[str, Any]

    def day(self, key: str) -> date | None:
        try:
            return date.fromisoformat(str(self.content[key])[:10])
        except (KeyError, ValueError):
            return None


@dataclass(frozen=True)
class Judging:
    """A judge record and the verified files that have the same suffix."""

    path: str
    results: Results
    entry_file: Verified | None = None
    verdicts_file: Verified | None = None

    @property
    def judged_on(self) -> date | None:
        file = self.entry_file
        return (file.day("verified_at") or file.day("date")) if file else None


@dataclass
class EntryFolder:
    slug: str
    metadata: Metadata = field(default_factory=Metadata)
    # In run order, with None for a run whose book is not there.
    books: list[BookFile | None] = field(default_factory=list)
    prompts: dict[str, bytes] = field(default_factory=dict)
    judgings: list[Judging] = field(default_factory=list)
    provenance: Provenance | None = None
    warnings: list[str] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)  # verified files that have no record
    metadata_path: str = ""  # empty if the folder is not an entry

    @property
    def path(self) -> str:
        return f"submissions/{self.slug}"

    @property
    def date(self) -> date | None:
        days = (each.entry_file.day("date") for each in self.judgings if each.entry_file)
        return min(filter(None, days), default=None)

    @property
    def withheld(self) -> dict[str, WithheldFile]:
        return self.provenance.withheld if self.provenance else {}

    @property
    def can_be_scored(self) -> bool:
        return bool(self.judgings) or (bool(self.books) and all(self.books))


def read_entry(folder: Folder, slug: str, definition: Definition, run_count: int) -> EntryFolder:
    return _EntryReader(folder, slug, definition, run_count).read()


class _EntryReader:
    def __init__(self, folder: Folder, slug: str, definition: Definition, run_count: int) -> None:
        self.folder = folder
        self.definition = definition
        self.run_count = run_count
        self.entry = EntryFolder(slug)
        self.names = list(folder.files(self.entry.path))
        self.problems: list[Problem] = []

    def path(self, name: str) -> str:
        return f"{self.entry.path}/{name}"

    def read(self) -> EntryFolder:
        entry, problems = self.entry, self.problems
        records = [match for name in self.names if (match := RECORD_FILE.fullmatch(name))]
        roles = {role_of(name) for name in self.names}
        if not (records or Role.METADATA in roles or self.book_names()):
            return entry
        if len(entry.slug) > MAX_SLUG or not entry.slug.isprintable() or "\\" in entry.slug:
            cause = f"Rename this folder. Use at most {MAX_SLUG} printable characters and no \\."
            raise InputError(cause, file=ascii(entry.path))
        with collecting(problems):
            self.read_metadata()
        with collecting(problems):
            if PROVENANCE in self.names:
                entry.provenance = self.folder.parse(Provenance, self.path(PROVENANCE))
        for record in records:
            with collecting(problems):
                self.read_judging(record[0], suffix=record[1])
        with collecting(problems):
            self.read_prompts()
        with collecting(problems):
            self.read_books()
        if problems:
            raise InputError(problems)
        suffixes = {record[1] for record in records}
        entry.unpaired = [
            self.path(name)
            for name in self.names
            if (match := _VERIFIED_FILE.fullmatch(name)) and match[1] not in suffixes
        ]
        return entry

    def read_metadata(self) -> None:
        found = [name for name in self.names if "/" not in name and role_of(name) is Role.METADATA]
        if not found:
            cause = "This file is missing. Add it, with at least a system_name."
            raise InputError(cause, file=self.path("metadata.yaml"))
        path = self.entry.metadata_path = self.path(min(found, key=len))
        self.entry.metadata, warnings = read_metadata(self.folder.read(path), path)
        self.entry.warnings += warnings
        if not self.definition.is_tasks:
            self.entry.warnings += [
                f"{path}, {key}: This needs one figure for each run ({self.run_count}), but has "
                f"{count}. They were taken in order, so check that each is with its own run."
                for key, count in unfit_figures(self.entry.metadata, self.run_count).items()
            ]
        if not self.entry.metadata.system_name:
            raise InputError("system_name is missing or empty.", file=path)

    def read_judging(self, name: str, suffix: str) -> None:
        path, codes = self.path(name), self.definition.codes
        record = self.in_run_order(read_record(self.folder.read(path), path, codes), path)
        results = self.with_rulings(Results(record, codes), f"rulings{suffix}.json")
        results.require_whole((claim.spec for claim in self.definition.claims), path)
        for other in self.entry.judgings:
            earlier = other.results.record
            if earlier.judge.name == record.judge.name and earlier.books != record.books:
                cause = (
                    f"{other.path} has different votes from the same judge, {record.judge.name}. "
                    "Remove one record, or give each its own judge.name."
                )
                raise InputError(cause, file=path)
        files = (self.verified(f"verified_{kind}{suffix}.json") for kind in ("entry", "verdicts"))
        self.entry.judgings.append(Judging(path, results, *files))

    def in_run_order(self, record: JudgeRecord, path: str) -> JudgeRecord:
        # Entries graded elsewhere may differ in their number of runs.
        if self.definition.is_tasks and not self.entry.judgings:
            self.run_count = min(len(record.books), MAX_RUNS)
        if len(record.books) != self.run_count:
            cause = f"This record has {len(record.books)} books, but needs {self.run_count}."
            raise InputError(cause, file=path)
        ordered = self.assign([f"{book}.md" for book in record.books], path)
        return replace(record, books={name[:-3]: record.books[name[:-3]] for name in ordered})

    def assign(self, names: list[str], source: str) -> list[str]:
        try:
            ordered, warnings = assign_runs(names, self.run_count)
        except InputError as error:
            raise InputError(str(error), file=source) from None
        self.entry.warnings += [f"{source}: {warning}" for warning in warnings]
        return ordered

    def with_rulings(self, results: Results, name: str) -> Results:
        if name not in self.names:
            return results
        rulings = self.folder.parse(Rulings, self.path(name)).rulings
        for ruling in rulings:
            if ruling.book not in results.record.books or ruling.claim not in self.definition.tags:
                place = f"{ruling.book}, claim {ruling.claim}"
                cause = "The judge record has no such cell. Check the ruling's book and claim."
                raise InputError(cause, file=self.path(name), place=place)
        return replace(results, rulings=rulings)

    def verified(self, name: str) -> Verified | None:
        if name not in self.names:
            return None
        if not isinstance(content := self.folder.json(self.path(name)), dict):
            raise InputError("This must be a JSON object.", file=self.path(name))
        file = Verified(self.path(name), content)
        self.entry.warnings += [
            f"{file.path}, {key}: This date was not used. Write year-month-day, like 2027-03-31."
            for key in ("date", "verified_at")
            if name.startswith("verified_entry") and content.get(key) and not file.day(key)
        ]
        return file

    def locate(self, listed: str) -> str:
        """The path of a file that the metadata names, from the entry's folder or the root."""
        relative = listed.replace("\\", "/")
        for path in map(posixpath.normpath, (self.path(relative), relative)):
            if self.folder.has(clean_path(path, self.path("metadata.yaml"))):
                return path
        return ""

    def read_prompts(self) -> None:
        found = {name: self.path(name) for name in self.names if role_of(name) is Role.PROMPT}
        for listed in self.entry.metadata.prompt_files:
            name = posixpath.normpath(listed.replace("\\", "/"))
            inside = [each for each in self.names if f"{each}/".startswith(f"{name}/")]
            # Prompts are published, so listing a trajectory or the metadata must not expose it.
            private = (Role.METADATA, Role.TRAJECTORY, Role.RESULT)
            found |= {each: self.path(each) for each in inside if role_of(each) not in private}
            if not inside:
                self.entry.warnings.append(f"{self.entry.path}: The prompt {listed} is missing.")
        self.entry.prompts = {clean_path(n): self.folder.read(path) for n, path in found.items()}
        for name, data in self.entry.prompts.items():
            check_encoding(data, self.path(name))

    def book_names(self) -> list[str]:
        taken = self.entry.prompts
        names = choose_books([n for n in self.names if role_of(n) is Role.BOOK and n not in taken])
        is_set = len(names) == self.run_count or any(map(_NAMED_LIKE_A_BOOK.search, names))
        return names if is_set else []

    def book_paths(self) -> list[str]:
        """The path of each run's book, or "" if the book is missing."""
        if self.entry.provenance:
            paths = (self.path(f"{book_name(run + 1)}.md") for run in range(self.run_count))
            return [path if self.folder.has(path) else "" for path in paths]
        listed = [self.locate(name) for name in self.entry.metadata.books]
        if len(listed) == self.run_count and all(listed):
            return listed
        if names := self.book_names():
            return [self.path(name) for name in self.assign(names, self.entry.path)]
        if listed:
            self.entry.warnings.append(
                f"{self.entry.path}: Its metadata does not list {self.run_count} books that "
                "all exist, so the entry is read without books."
            )
        return [""] * self.run_count

    def read_books(self) -> None:
        for path in self.book_paths():
            with collecting(self.problems):
                self.entry.books.append(self.book(path) if path else None)

    def book(self, path: str) -> BookFile:
        data = self.folder.read(path)
        return BookFile(clean_path(posixpath.basename(path)), data, decode_book(data, path), path)
