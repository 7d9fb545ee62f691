"""The text inside an entry's prompts and trajectories, which may be packed."""

import gzip
import io
import zlib
from collections.abc import Iterator

from judging.core.errors import InputError
from judging.core.formats.text import decode, tidied
from leaderboard.core.uploads.archives import ArchiveLimits, read_archive

_DEEPEST = 3
_MOST_MEMBERS = 20_000
_GZIP = b"\x1f\x8b"
# 7-Zip, RAR, xz, bzip2 and Zstandard.
_OTHER_PACKING = (b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ", b"BZh91AY", b"\x28\xb5\x2f\xfd")


class Unpacker:
    """Reads one entry's files. Their total unpacked size has the same limit as an upload."""

    def __init__(self, limit: int = ArchiveLimits().unpacked_bytes) -> None:
        self._bytes_left = limit

    def texts(self, data: bytes, depth: int = 0) -> Iterator[str]:
        """The file's text, or each member's. Raises InputError if it cannot be opened."""
        if data.startswith(_OTHER_PACKING) or depth > _DEEPEST:
            raise InputError("This file's compression is not supported, or is nested too deeply.")
        if data.startswith(_GZIP):
            yield from self.texts(self._gunzipped(data), depth + 1)
        elif data.startswith(b"PK\x03\x04"):
            limits = ArchiveLimits(len(data), self._bytes_left, _MOST_MEMBERS)
            for member in read_archive(io.BytesIO(data), "", limits):
                yield from self.texts(self._counted(member.read()), depth + 1)
        else:
            # A wrong guess, as for a binary file with text in it, must not hide the canary.
            readings = dict.fromkeys([decode(data)[0], data.decode(errors="replace")])
            yield tidied("\n".join(readings))

    def _gunzipped(self, data: bytes) -> bytes:
        try:
            return self._counted(gzip.GzipFile(fileobj=io.BytesIO(data)).read(self._bytes_left + 1))
        except (OSError, EOFError, zlib.error):
            raise InputError("This file is damaged.") from None

    def _counted(self, data: bytes) -> bytes:
        self._bytes_left -= len(data)
        if self._bytes_left < 0:
            self._bytes_left = 0
            raise InputError("This file unpacks to more than the size limit of an upload.")
        return data
