"""A source pack: gzipped JSON Lines, with a header and then one named text on each line."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from judging.core.errors import InputError
from judging.core.formats.text import MEGABYTE, describe_size, storable

SUFFIX = ".jsonl.gz"
MAX_PACK_BYTES = 200 * MEGABYTE
MAX_SOURCE_BYTES = 5 * MEGABYTE
MAX_SOURCES = 200_000
LONGEST_NAME = 500

_HEADER = {"format": "claimboard-sources", "version": 1}
# JSON needs up to six bytes for one.
_LONGEST_LINE = 7 * MAX_SOURCE_BYTES
_REMAKE = "Make it with `claimboard pack_sources FOLDER`."


class Source(NamedTuple):
    """A file, a commit, or a part of one."""

    name: str
    text: str


@dataclass(frozen=True)
class PackSummary:
    # Of the names and texts, so it does not depend on how they were compressed.
    digest: str
    sources: int
    text_bytes: int


def write_pack(sources: Iterable[Source], file: IO[bytes]) -> PackSummary:
    with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
        packed.write(json.dumps(_HEADER).encode() + b"\n")

        def written() -> Iterator[Source]:
            for source in _within_limits(sources, ""):
                packed.write(json.dumps(source._asdict(), ensure_ascii=False).encode() + b"\n")
                yield source

        return _summary(written())


def check_pack(file: IO[bytes], name: str) -> PackSummary:
    """Read a whole pack, in little memory. Raises InputError if anything is wrong with it."""
    return _summary(read_pack(file, name))


def read_pack(file: IO[bytes], name: str) -> Iterator[Source]:
    return _within_limits(_read_lines(file, name), name)


def _read_lines(file: IO[bytes], name: str) -> Iterator[Source]:
    # Browsers and archive tools sometimes unpack a .gz file.
    file.seek(0)
    is_packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    stream = gzip.GzipFile(fileobj=file, mode="rb") if is_packed else file
    try:
        header = _record(stream.readline(200))
        if header.get("format") != _HEADER["format"]:
            raise InputError(f"This is not a source pack. {_REMAKE}", file=name)
        if header != _HEADER:
            raise InputError(f"This pack is from a newer Claimboard. {_REMAKE}", file=name)
        room = 3 * MAX_PACK_BYTES
        for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), b""), 2):
            # Even an empty line takes time to read.
            if (room := room - max(len(line), 500)) < 0:
                raise too_large(name)
            if line.isspace():
                continue
            match _record(line):
                case {"name": str(source), "text": str(text)} if source.strip():
                    yield Source(storable(source), storable(text))
                case _:
                    cause = f"This is not a source with a name and a text. {_REMAKE}"
                    raise InputError(cause, file=name, place=f"line {number}")
    except (EOFError, gzip.BadGzipFile, zlib.error):
        cause = "This pack is damaged or incomplete. Copy it again, or make it again."
        raise InputError(cause, file=name) from None


def _record(line: bytes) -> dict[str, object]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _within_limits(sources: Iterable[Source], name: str) -> Iterator[Source]:
    count = total = 0
    for count, source in enumerate(sources, 1):
        total += (size := len(source.text.encode()))
        if count > MAX_SOURCES or total > MAX_PACK_BYTES:
            raise too_large(name)
        if size > MAX_SOURCE_BYTES or len(source.name) > LONGEST_NAME:
            cause = (
                f"A source may have {describe_size(MAX_SOURCE_BYTES)} of text and a name of "
                f"{LONGEST_NAME} characters. {_REMAKE}"
            )
            raise InputError(cause, file=name, place=source.name[:80])
        yield source
    if not count:
        raise InputError("There are no sources: a pack needs at least one text file.", file=name)


def too_large(name: str = "") -> InputError:
    return InputError(
        f"The sources are over the limit of {describe_size(MAX_PACK_BYTES)} of text or "
        f"{MAX_SOURCES:,} files and changes. Pack fewer with --exclude or --commits.",
        file=name,
    )


def _summary(sources: Iterable[Source]) -> PackSummary:
    digest, count, total = hashlib.sha256(), 0, 0
    for source in sources:
        text = source.text.encode()
        digest.update(b"%s\0%s\0" % (source.name.encode(), text))
        count, total = count + 1, total + len(text)
    return PackSummary(digest.hexdigest(), count, total)
