"""A benchmark's files on disk, from a folder or an archive. Nothing outside it is ever read."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judging.core.errors import InputError
from judging.core.formats.claimsheets.grids import is_sheet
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
    lone_sheet: str = ""  # the file that was given in place of a folder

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

    def sheets(self) -> list[str]:
        """The spreadsheets that could have the claims, if no YAML file does."""
        if self.lone_sheet:
            return [self.lone_sheet]
        inside = [f"claims/{name}" for name in self.files("claims") if is_sheet(name)]
        beside = sorted(next(os.walk(self.root), ("", [], []))[2])
        return inside or [name for name in beside if is_sheet(name) and name != "labels.csv"]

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
    """Open the folder with the claims. An archive or a lone sheet goes to a temporary folder."""
    if path.is_dir():
        yield _find_root(path, str(path))
        return
    try:
        archive = path.open("rb")
    except OSError as error:
        cause = f"{error.strerror}. Give a sheet, or a folder, .zip or .tar.gz with claims/."
        raise InputError(cause, file=str(path)) from None
    with archive, tempfile.TemporaryDirectory(prefix="claimboard-") as scratch:
        if is_sheet(path.name, or_list=True):
            (Path(scratch) / path.name).write_bytes(archive.read(MAX_FILE_BYTES + 1))
            yield Folder(Path(scratch).resolve(), lone_sheet=path.name)
            return
        unpack_archive(archive, str(path), Path(scratch), _ARCHIVE_LIMITS)
        yield _find_root(Path(scratch), str(path))


def _find_root(start: Path, shown: str) -> Folder:
    folder = Folder(start.resolve())
    with_sheet = None
    for _ in range(_WRAPPERS):
        inner = [name for name in folder.subfolders("") if not is_clutter(name)]
        if "claims" in inner or (folder.has(MANIFEST) and folder.has(BOARD)):
            return folder
        with_sheet = with_sheet or (folder if folder.sheets() else None)
        if len(inner) != 1:
            break
        folder = Folder(folder.root / inner[0])
    if with_sheet:
        return with_sheet
    cause = "No claims/ folder was found. Give the folder that contains it, or a sheet of claims."
    raise InputError(cause, file=shown)
