"""Reading untrusted zip and tar archives, one file at a time and within limits."""

import gzip
import io
import posixpath
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from judging.core.errors import InputError
from judging.core.formats.text import MEGABYTE, decode, describe_size, storable

_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar", ".7z", ".rar", ".tar.xz", ".tar.bz2", ".tar.zst")
_CLUTTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git", ".ipynb_checkpoints"}
_CHUNK = 256 * 1024
_MAX_PATH = 1000
_MAX_TAR_HEADER = 16 * 1024
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    ValueError,
    IndexError,
    OverflowError,
    NotImplementedError,
)


@dataclass(frozen=True)
class ArchiveLimits:
    """`members` counts folders and clutter too. The defaults are those of an upload."""

    packed_bytes: int = 50 * MEGABYTE
    unpacked_bytes: int = 200 * MEGABYTE
    members: int = 1000


@dataclass(frozen=True)
class Member:
    """A file in an archive. Read it, once, before asking for the next."""

    path: str  # relative, with forward slashes and no `..`
    size: int
    chunks: Iterator[bytes]
    is_link: bool = False  # links are never followed and have no content

    def read(self) -> bytes:
        return b"".join(self.chunks)


def is_archive_name(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def is_clutter(path: str) -> bool:
    """Whether an operating system, an editor or git left this file."""
    return any(
        part in _CLUTTER or part.startswith(("._", "~$")) for part in path.lower().split("/")
    )


def clean_path(path: str, source: str = "") -> str:
    """The path with forward slashes and NFC names. Refuses a path that leaves its folder."""
    path = storable(path).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if len(path) > _MAX_PATH:
        raise InputError(f"The path {path[:60]!r}… is too long. Shorten it.", file=source)
    if ".." in parts or re.match(r"/|[A-Za-z]:/", path):
        raise InputError(
            f"The path {path!r} leads outside the archive or folder. "
            "Pack it again from inside its folder, with relative paths.",
            file=source,
        )
    return unicodedata.normalize("NFC", re.sub(r"[\x00-\x1f\x7f]", "_", "/".join(parts)))


def read_archive(source: IO[bytes], name: str, limits: ArchiveLimits) -> Iterator[Member]:
    """Each file of a zip, tar.gz or tar, without clutter. `source` must be seekable."""
    size = source.seek(0, io.SEEK_END)
    if size > limits.packed_bytes:
        limit = describe_size(limits.packed_bytes)
        raise InputError(f"This archive is over the limit of {limit}. Remove files.", file=name)
    source.seek(0)
    start = source.read(512)
    source.seek(0)
    tally = _Tally(name, limits)
    if start.startswith(b"PK"):
        members = _zip_members(source, size, tally)
    elif start.startswith(b"\x1f\x8b"):
        members = _tar_members(gzip.GzipFile(fileobj=source, mode="rb"), tally)
    elif start[257:262] == b"ustar":
        members = _tar_members(source, tally)
    else:
        cause = "This archive is damaged, or is not a .zip or .tar.gz. Pack it again as a .zip."
        raise InputError(cause, file=name)
    seen: set[str] = set()
    with tally.reporting_damage():
        for member in members:
            if member.path and not is_clutter(member.path):
                if member.path in seen:
                    raise tally.refuse(f"This archive contains {member.path} twice. Pack it again.")
                seen.add(member.path)
                yield member


def is_export_part(name: str) -> bool:
    """Notion packs an export as one or more zips with such names, inside another zip."""
    return bool(re.search(r"-part-\d+\.zip$", name, re.IGNORECASE))


def read_export(source: IO[bytes], name: str, limits: ArchiveLimits) -> Iterator[Member]:
    """Like `read_archive`, with the files of an export's parts in place of those parts."""
    tally = _Tally(name, limits)
    for outer in read_archive(source, name, limits):
        members: Iterable[Member] = [outer]
        if is_export_part(outer.path) and not outer.is_link:
            tally.count(outer.size)
            folder = posixpath.dirname(outer.path)
            inner = read_archive(io.BytesIO(outer.read()), outer.path, limits)
            members = (replace(each, path=posixpath.join(folder, each.path)) for each in inner)
        for member in members:
            tally.count(member.size)
            yield member


def unpack_archive(source: IO[bytes], name: str, folder: Path, limits: ArchiveLimits) -> None:
    """Write the archive's files, but not its links, under an empty folder."""
    for member in read_archive(source, name, limits):
        if member.is_link:
            continue
        target = folder / member.path
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.writelines(member.chunks)
        except OSError as error:
            cause = f"{member.path} could not be unpacked: {error.strerror}."
            raise InputError(cause, file=name) from None


class _Tally:
    """Counts an archive against its limits, and builds its error messages."""

    def __init__(self, name: str, limits: ArchiveLimits) -> None:
        self.name = name
        self.limits = limits
        self.members = 0
        self.unpacked = 0

    def count(self, size: int, members: int = 1) -> None:
        self.members += members
        self.unpacked += size
        if self.members > self.limits.members:
            raise self.too_many()
        if self.unpacked > self.limits.unpacked_bytes:
            limit = describe_size(self.limits.unpacked_bytes)
            raise self.refuse(f"This archive unpacks to more than {limit}. Remove some files.")

    def too_many(self) -> InputError:
        limit = f"{self.limits.members:,} files and folders"
        return self.refuse(f"This archive has too many files: the limit is {limit}. Remove some.")

    def link(self, path: str, target: str, start: str) -> Member:
        target = storable(target).replace("\\", "/")
        reached = posixpath.normpath(posixpath.join(start, target))
        if re.match(r"/|\.\.(/|$)", reached) or re.match("[A-Za-z]:/", target):
            raise self.refuse(
                f"{path} is a link that leads outside the archive. Pack the file itself instead."
            )
        return Member(path, 0, iter(()), is_link=True)

    def chunks(self, read: Callable[[int], bytes], size: int) -> Iterator[bytes]:
        with self.reporting_damage():
            while size > 0:
                if not (chunk := read(min(size, _CHUNK))):
                    raise EOFError
                size -= len(chunk)
                yield chunk

    def refuse(self, cause: str) -> InputError:
        return InputError(cause, file=self.name)

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE:
            cause = "This archive is damaged or was cut short. Pack it again and retry."
            raise self.refuse(cause) from None


class _DirectoryGuard:
    """zipfile loads a zip's whole directory in one read; this refuses a huge one first."""

    def __init__(self, source: IO[bytes], tally: _Tally) -> None:
        self.source = source
        self.tally = tally

    def read(self, size: int = -1) -> bytes:
        if size > max(2 * _CHUNK, self.tally.limits.members * (_MAX_PATH + 200)):
            raise self.tally.too_many()
        return self.source.read(size)

    def seekable(self) -> bool:
        return True

    def __getattr__(self, name: str) -> Any:
        return getattr(self.source, name)


def _zip_members(source: IO[bytes], packed: int, tally: _Tally) -> Iterator[Member]:
    with zipfile.ZipFile(_DirectoryGuard(source, tally)) as archive:
        for info in archive.infolist():
            tally.count(info.file_size)
            if info.flag_bits & 0x41:
                raise tally.refuse("This archive is encrypted. Pack it again without a password.")
            # zipfile cannot bound what one read of bzip2 or LZMA data expands to.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise tally.refuse("This compression is not supported. Zip it again with Deflate.")
        if sum(info.compress_size for info in archive.infolist()) > packed:
            raise zipfile.BadZipFile("members overlap")
        for info in archive.infolist():
            name = _zip_name(info)
            path = clean_path(name, tally.name) if name.strip("/") else ""
            if name.endswith(("/", "\\")):
                continue
            with archive.open(info) as file:
                if stat.S_ISLNK(info.external_attr >> 16):
                    target = file.read(_MAX_PATH).decode(errors="replace")
                    yield tally.link(path, target, posixpath.dirname(path))
                else:
                    yield Member(path, info.file_size, tally.chunks(file.read, info.file_size))


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without the flag that says so."""
    if info.flag_bits & 0x800 or info.orig_filename.isascii():
        return info.filename
    return decode(info.orig_filename.encode("cp437"), ("cp437", "utf-8"))[0]


class _TarHeaders:
    """The stream as tarfile sees it: forward only, and with a cap on the headers that it loads."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile, limits: ArchiveLimits) -> None:
        self.stream, self.tell, self.last_read = stream, stream.tell, b""
        self.end = limits.unpacked_bytes + (limits.members + 1) * _MAX_TAR_HEADER
        self.room = _MAX_TAR_HEADER  # for one member
        # Before Python 3.11.10, parsing a header takes time quadratic in its size.
        self.work = _MAX_TAR_HEADER**2 + limits.members * 2 * MEGABYTE

    def read(self, size: int) -> bytes:
        self.room, self.work = self.room - size, self.work - size**2
        if min(size, self.room, self.work) < 0:
            raise tarfile.ReadError("oversized headers")
        self.last_read = self.stream.read(size)
        return self.last_read

    def seek(self, position: int) -> int:
        if not self.tell() <= position <= self.end:
            raise tarfile.ReadError("wrong size")
        return self.stream.seek(position)


def _tar_members(stream: IO[bytes] | gzip.GzipFile, tally: _Tally) -> Iterator[Member]:
    headers: Any = _TarHeaders(stream, tally.limits)
    archive = tarfile.TarFile(fileobj=headers, encoding="utf-8", errors="replace")
    for info in archive:
        tally.count(max(info.size, 0) if info.isreg() else 0)
        path = clean_path(info.name, tally.name)
        if info.issym() or info.islnk():
            yield tally.link(path, info.linkname, posixpath.dirname(path) if info.issym() else "")
        elif info.issparse() or not (info.isreg() or info.isdir()):
            raise tally.refuse(f"{path} is a sparse file, device or pipe. Pack the rest as a .zip.")
        elif info.isreg():
            yield Member(path, max(info.size, 0), tally.chunks(stream.read, info.size))
        headers.room, info.pax_headers, archive.pax_headers = _MAX_TAR_HEADER, {}, {}
    # tarfile stops at a damaged header as quietly as at the end mark.
    if headers.last_read != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("no end mark")
    # gzip checks its checksum only at the very end.
    for padding in iter(partial(stream.read, _CHUNK), b""):
        tally.count(len(padding) if len(padding) == _CHUNK else 0, members=0)
