"""Putting a stream of files into a folder or a zip archive, one file in memory at a time."""

import io
import shutil
import stat
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from judging.core.errors import InputError

File = tuple[str, bytes]


class _Outbox(io.RawIOBase):
    """Keeps what a ZipFile has written until it is sent."""

    pending = b""

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.pending += data
        return len(data)

    def take(self) -> bytes:
        taken, self.pending = self.pending, b""
        return taken


def zipped(files: Iterable[File], folder: str) -> Iterator[bytes]:
    """A zip archive in pieces. The same files always give the same bytes."""
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as archive:
        for name, data in files:
            member = zipfile.ZipInfo(f"{folder}/{name}")
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
            yield outbox.take()
    yield outbox.take()


def save(files: Iterable[File], target: Path) -> None:
    """Write a new folder or, if its name ends in .zip, an archive. On failure, remove it."""
    try:
        if target.exists() and (target.is_file() or any(target.iterdir())):
            cause = "This already exists and will not be overwritten. Give a new or empty folder."
            raise InputError(cause, file=str(target))
        if target.suffix.lower() == ".zip" and not target.exists():
            _save_archive(files, target)
        else:
            _save_folder(files, target)
    except OSError as error:
        raise InputError(f"This cannot be written: {error.strerror}.", file=str(target)) from None


def _save_archive(files: Iterable[File], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as archive:
        try:
            archive.writelines(zipped(files, target.stem))
        except BaseException:
            target.unlink()
            raise


def _save_folder(files: Iterable[File], target: Path) -> None:
    existed = target.exists()
    target.mkdir(parents=True, exist_ok=True)
    written = set()
    try:
        for name, data in files:
            written.add(target / name.partition("/")[0])
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            # "x" stops two entries' folders from merging on a file system that ignores case.
            with (target / name).open("xb") as file:
                file.write(data)
    except BaseException:
        with suppress(OSError):
            for path in written:
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            if not existed:
                target.rmdir()
        raise
