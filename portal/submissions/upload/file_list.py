"""The submit page's list of files, which a person adds to and corrects. No Django."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import IO

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.text import describe_size
from judging.core.humanize import listed
from leaderboard.core.uploads.archives import ArchiveLimits, is_archive_name
from leaderboard.core.uploads.pages import are_named_as_runs
from leaderboard.core.uploads.runs import (
    Role,
    choose_books,
    is_convertible,
    is_named_book,
    possible_books,
    uploaded_role_of,
)
from portal.submissions.upload.unpack import (
    NamedFile,
    Part,
    as_sent,
    gather,
    too_many_files,
    with_distinct_paths,
)

# The roles that a person can give a file. A book's role is the number of its run, as text.
ROLES = {"prompt": Role.PROMPT, "trajectory": Role.TRAJECTORY, "metadata": Role.METADATA}
UNUSED = "unused"
PAGE = "page"  # one of several files that are joined as a book
_LIMITS = ArchiveLimits()


@dataclass
class FileList:
    """Unpacked files with distinct paths. Each change adds to `notes` what was not asked for."""

    parts: list[Part] = field(default_factory=list)
    # By path. Any other file gets its role from its name.
    roles: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def remove(self, paths: Collection[str]) -> None:
        self.parts = [part for part in self.parts if part.path not in paths]
        self.roles = {path: role for path, role in self.roles.items() if path not in paths}

    def replace(self, path: str, sent: NamedFile, role: str) -> None:
        """Put the sent file in this one's place, with its role."""
        parts = as_sent([sent], _LIMITS)
        if not parts:
            raise InputError("This is a system file. Choose another.", file=sent[0])
        self.remove([path])
        name = posixpath.join(posixpath.dirname(path), posixpath.basename(parts[0].path))
        self.parts = with_distinct_paths([*self.parts, replace(parts[0], path=name)])
        if role not in ("", UNUSED):
            self.roles[self.parts[-1].path] = role

    def add(self, sent: Sequence[NamedFile], spool: IO[bytes], run_count: int) -> list[Problem]:
        """Add files or an archive, and return the problems of those that could not be added.

        `spool` gets an archive's members, and must outlive the list.
        """
        archives = [file for file in sent if _may_hold_books(file[0])]
        loose = [file for file in sent if file not in archives]
        has_books = sum(uploaded_role_of(name) is Role.BOOK for name, _ in loose) >= run_count
        problems: list[Problem] = []
        for batch in filter(None, [sent] if has_books else [archives, loose]):
            with collecting(problems):
                self._merge(self._unpacked(batch, spool, run_count), run_count)
        return problems

    def check_limits(self, limits: ArchiveLimits = _LIMITS) -> None:
        if len(self.parts) > limits.members:
            raise too_many_files(limits)
        if (total := sum(part.size for part in self.parts)) > limits.unpacked_bytes:
            raise InputError(
                f"With these files the upload is {describe_size(total)}, over the limit of "
                f"{describe_size(limits.unpacked_bytes)}. Remove some, or compress them."
            )

    def _unpacked(self, sent: Sequence[NamedFile], spool: IO[bytes], run_count: int) -> list[Part]:
        parts = as_sent(sent, _LIMITS)
        # A folder named prompts is not a wrapper, and trajectories.zip is not the entry.
        are_extras = all(uploaded_role_of(part.path) in ROLES.values() for part in parts)
        may_be_entry = len(parts) >= run_count or any(is_archive_name(p.path) for p in parts)
        if are_extras and (self.parts or not may_be_entry):
            return with_distinct_paths(parts)
        parts, warnings = gather(sent, spool, _LIMITS)
        self.notes += warnings
        return parts

    def _merge(self, new: list[Part], run_count: int) -> None:
        """New metadata replaces the old, and so does a whole set of books or a file's own name."""
        books = choose_books(_books(new, {}, run_count))
        # One text file alone may be anything.
        is_whole_set = len(books) >= run_count and (run_count > 1 or is_named_book(books[0]))
        earlier_books = _books(self.parts, self.roles, run_count)
        # Documents that are added to a whole set of text books may be anything, too.
        is_whole_set = is_whole_set and (
            not all(map(is_convertible, books))
            or any(map(is_convertible, earlier_books))
            or are_named_as_runs(books)
        )
        old = earlier_books if is_whole_set else []
        if _with_role(new, Role.METADATA, {}):
            old += _with_role(self.parts, Role.METADATA, self.roles)
        self.remove(old)
        lacks_books = len(_books(self.parts, self.roles, run_count)) < run_count
        kept, added = {part.path: part for part in self.parts}, []
        for part in new:
            earlier = _namesake(part, kept)
            if earlier and not (lacks_books and _is_another_run(part, earlier)):
                kept[earlier.path] = replace(part, path=earlier.path)
                old.append(earlier.path)
            else:
                added.append(part)
        self.parts = with_distinct_paths([*kept.values(), *added])
        if old:
            self.notes.append(f"The new files replace {listed(sorted(old))}.")


def _may_hold_books(name: str) -> bool:
    return is_archive_name(name) and uploaded_role_of(name) is Role.OTHER


def role_given(path: str, roles: Mapping[str, str]) -> Role | None:
    """The role that was chosen, or else the one that the name suggests. None if unused."""
    if path not in roles:
        return uploaded_role_of(path)
    return None if roles[path] == UNUSED else ROLES.get(roles[path], Role.BOOK)


def _with_role(parts: list[Part], role: Role, roles: Mapping[str, str]) -> list[str]:
    return [part.path for part in parts if role_given(part.path, roles) is role]


def _books(parts: list[Part], roles: Mapping[str, str], run_count: int) -> list[str]:
    return possible_books({part.path: role_given(part.path, roles) for part in parts}, run_count)


def _namesake(part: Part, earlier: Mapping[str, Part]) -> Part | None:
    """A file that is chosen alone comes without its folder."""
    alike = [each for path, each in earlier.items() if path.endswith(f"/{part.path}")]
    return earlier.get(part.path) or (alike[0] if len(alike) == 1 else None)


def _is_another_run(part: Part, earlier: Part) -> bool:
    """Runs often each have a book.md in a folder of their own, and are added one by one."""
    if not is_named_book(part.path) or re.search(r"\d", part.path):
        return False
    return part.size != earlier.size or part.read() != earlier.read()
