"""Uploaded files and the members of uploaded archives, as one flat list within the limits."""

import io
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any

from judging.core.errors import InputError
from judging.core.formats.text import describe_size
from judging.core.humanize import listed
from leaderboard.core.uploads.archives import (
    ArchiveLimits,
    clean_path,
    is_archive_name,
    is_clutter,
    is_export_part,
    read_export,
)
from leaderboard.core.uploads.runs import Role, run_named_by, uploaded_role_of

NamedFile = tuple[str, IO[bytes]]
_CHUNK = 256 * 1024


@dataclass(frozen=True)
class Part:
    """One file of an upload. Its bytes stay where they are until asked for."""

    path: str
    size: int
    source: IO[bytes]
    offset: int = 0

    def chunks(self) -> Iterator[bytes]:
        for start in range(0, self.size, _CHUNK):
            self.source.seek(self.offset + start)
            yield self.source.read(min(_CHUNK, self.size - start))

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Window(self))


class _Window(io.RawIOBase):
    """A part as a file of its own, although other parts share its source."""

    def __init__(self, part: Part) -> None:
        self.part, self.position = part, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max(0, offset + (0, self.position, self.part.size)[whence])
        return self.position

    def readinto(self, buffer: Any) -> int:
        self.part.source.seek(self.part.offset + self.position)
        data = self.part.source.read(max(0, min(len(buffer), self.part.size - self.position)))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


def gather(
    files: Sequence[NamedFile], spool: IO[bytes], limits: ArchiveLimits
) -> tuple[list[Part], list[str]]:
    """The upload's parts, without clutter or wrapper folders, and warnings.

    An archive's members are copied to `spool`, which must outlive the parts.
    """
    parts = _unwrapped(as_sent(files, limits))
    warnings: list[str] = []
    if archives := _archives_of_books(parts):
        members = _members(archives, spool, limits, warnings)
        parts = [part for part in parts if part not in archives]
        if any(map(_is_metadata, parts)) and (packed := list(filter(_is_metadata, members))):
            members = [member for member in members if not _is_metadata(member)]
            warnings.append(
                f"The metadata file sent beside {archives[0].path} is used instead of the one "
                f"inside it: {listed([member.path for member in packed])}."
            )
        parts = members + parts
    return with_distinct_paths(parts), warnings


def as_sent(files: Sequence[NamedFile], limits: ArchiveLimits) -> list[Part]:
    """The files without clutter, with their folders kept and their archives unopened."""
    parts = [
        Part(clean_path(name) or "unnamed", file.seek(0, io.SEEK_END), file) for name, file in files
    ]
    check_limits([(part.path, part.size) for part in parts], limits)
    return [part for part in parts if not is_clutter(part.path)]


def _is_metadata(part: Part) -> bool:
    return uploaded_role_of(part.path) is Role.METADATA


def check_limits(sizes: Sequence[tuple[str, int]], limits: ArchiveLimits) -> None:
    """Refuse an upload with no files, too many files or too many bytes."""
    if not sizes:
        raise InputError("No files were sent. Choose your books, their folder or an archive.")
    if len(sizes) > limits.members:
        raise too_many_files(limits)
    if (total := sum(size for _, size in sizes)) > limits.packed_bytes:
        raise InputError(
            f"The upload is {describe_size(total)}, over the limit of "
            f"{describe_size(limits.packed_bytes)}. This is its largest file; "
            "leave it out or compress it.",
            file=max(sizes, key=lambda sized: sized[1])[0],
        )


def too_many_files(limits: ArchiveLimits) -> InputError:
    return InputError(
        f"The upload has too many files; the limit is {limits.members:,}. "
        "Leave files out, or pack trajectories as trajectories.zip."
    )


def _archives_of_books(parts: list[Part]) -> list[Part]:
    """One archive, one for each run, or an export's parts.

    An archive sent with separate books is not opened.
    """
    roles = [uploaded_role_of(part.path) for part in parts]
    archives = [part for part in parts if is_archive_name(part.path)]
    if len(parts) == 1 and (archives or roles == [Role.OTHER]):
        parts[0].source.seek(0)
        return parts if archives or parts[0].source.read(2) in (b"PK", b"\x1f\x8b") else []
    archives = [part for part in archives if uploaded_role_of(part.path) is Role.OTHER]
    if Role.BOOK in roles or not archives:
        return []
    runs = {run_named_by(part.path) for part in archives} - {None}
    are_parts = all(is_export_part(part.path) for part in archives)
    if len(archives) > max(1, len(runs)) and not are_parts:
        names = ", ".join(part.path for part in archives[:8])
        raise InputError(f"The upload has several archives: {names}. Pack everything into one.")
    return archives


def _members(
    archives: list[Part], spool: IO[bytes], limits: ArchiveLimits, warnings: list[str]
) -> list[Part]:
    members: list[Part] = []
    for archive in archives:
        own = list(unpacked(archive, spool, limits, warnings))
        if len(archives) > 1 and (run := run_named_by(archive.path)) is not None:
            own = [replace(part, path=f"run{run}/{part.path}") for part in _unwrapped(own)]
        members += own
        if len(members) > limits.members:
            raise too_many_files(limits)
        if sum(part.size for part in members) > limits.unpacked_bytes:
            limit = describe_size(limits.unpacked_bytes)
            raise InputError(f"These archives unpack to more than {limit}. Remove some files.")
    return _unwrapped(members)


def unpacked(
    archive: Part, spool: IO[bytes], limits: ArchiveLimits, warnings: list[str]
) -> Iterator[Part]:
    links = []
    for member in read_export(archive.source, archive.path, limits):
        if member.is_link:
            links.append(member.path)
            continue
        offset = spool.seek(0, io.SEEK_END)
        for chunk in member.chunks:
            spool.write(chunk)
        yield Part(member.path, member.size, spool, offset)
    if links:
        warnings.append(f"Links are not followed, so these were ignored: {listed(links)}.")


def _unwrapped(parts: list[Part]) -> list[Part]:
    wrapper = posixpath.commonpath([posixpath.dirname(part.path) for part in parts] or [""])
    return [replace(part, path=part.path.removeprefix(f"{wrapper}/")) for part in parts]


def with_distinct_paths(parts: list[Part]) -> list[Part]:
    """Browsers send names without folders, so three files may all be called book.md."""
    taken = {part.path for part in parts}
    copies: dict[str, int] = {}
    distinct = []
    for part in parts:
        path = part.path
        if path in copies:
            stem, suffix = posixpath.splitext(part.path)
            while path in taken:
                copies[part.path] += 1
                path = f"{stem} ({copies[part.path]}){suffix}"
            taken.add(path)
        else:
            copies[path] = 1
        distinct.append(replace(part, path=path))
    return distinct
