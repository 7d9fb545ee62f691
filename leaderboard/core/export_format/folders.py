"""A benchmark's files on disk, from a folder or an archive. Nothing outside it is ever read."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judging.core.errors import InputError
from judging.core.formats.jsonfile import load_json
from judging.core.formats.text import MEGABYTE, describe_size
from leaderboard.core.export_format.additions import BOARD, MANIFEST
from leaderboard.core.export_format.shapes import Shape, parse_shape
from leaderboard.core.uploads.archives import ArchiveLimits, is_clutter, unpack_archive

MAX_FILE_BYTES = 200 * MEGABYTE
_ARCHIVE_LIMITS = ArchiveLimits(8192 * MEGABYTE, 16384 * MEGABYTE, members=500_000)
_WRAPPERS = 3


@dataclass(frozen=True)
class Folder:
    """Names are relative to `root`, with forward slashes."""

    root: Path

    def has(self, name: str) -> bool:
        return os.path.isfile(self.root / name)  # noqa: PTH113 - Path.is_file raises on odd names

    def read(self, name: str) -> bytes:
        try:
            path = (self.root / name).resolve()
            if not path.is_relative_to(self.root):
                cause = "This links to a file outside the benchmark. Replace it with a copy."
                raise InputError(cause, file=name)
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"This file is over {describe_size(MAX_FILE_BYTES)}.", file=name)
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"This file cannot be read: {error.strerror}.", file=name) from None

    def json(self, name: str) -> Any:
        return load_json(self.read(name), name)

    def parse(self, shape: type[Shape], name: str) -> Shape:
        return parse_shape(shape, self.json(name), name)

    def subfolders(self, name: str) -> list[str]:
        return sorted(next(os.walk(self.root / name), ("", [], []))[1])

    def files(self, name: str = "") -> Iterator[str]:
        """The relative path of every file below `name`, except those that `is_clutter` skips."""
        start = self.root / name
        for parent, folders, names in os.walk(start):
            folders[:] = sorted(folder for folder in folders if not is_clutter(folder))
            prefix = Path(parent).relative_to(start).as_posix()
            for file in sorted(names):
                if not is_clutter(file) and self.has(f"{parent}/{file}"):
                    yield file if prefix == "." else f"{prefix}/{file}"


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    """Open the folder that contains `claims/`. An archive is unpacked to a temporary folder."""
    if path.is_dir():
        yield _find_root(path, str(path))
        return
    try:
        archive = path.open("rb")
    except OSError as error:
        cause = f"{error.strerror}. Give a folder, .zip or .tar.gz that contains claims/."
        raise InputError(cause, file=str(path)) from None
    with archive, tempfile.TemporaryDirectory(prefix="claimboard-") as scratch:
        unpack_archive(archive, str(path), Path(scratch), _ARCHIVE_LIMITS)
        yield _find_root(Path(scratch), str(path))


def _find_root(start: Path, shown: str) -> Folder:
    folder = Folder(start.resolve())
    for _ in range(_WRAPPERS):
        inner = [name for name in folder.subfolders("") if not is_clutter(name)]
        if "claims" in inner or (folder.has(MANIFEST) and folder.has(BOARD)):
            return folder
        if len(inner) != 1:
            break
        folder = Folder(folder.root / inner[0])
    cause = "No claims/ folder was found. Give the folder that contains claims/ and submissions/."
    raise InputError(cause, file=shown)
