"""Changing a checkout's files all together, or not at all."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from judging.core.digests import digest_bytes
from judging.core.errors import Conflict, InputError

# Inside the checkout, so that each file or new folder gets to its place in one rename.
_WAITING = ".claimboard-export"


class Changes:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.hashes: dict[str, str] = {}  # of each file that is added or replaced
        self._added: dict[str, None] = {}  # new files and folders, in order
        self._replaced: dict[str, bytes] = {}
        self._removed: list[str] = []

    def add(self, name: str, data: bytes) -> None:
        parts = name.split("/")
        paths = ("/".join(parts[:length]) for length in range(1, len(parts) + 1))
        first_new = next((path for path in paths if not os.path.lexists(self.root / path)), None)
        if first_new is None or name in self.hashes:
            raise InputError("This already exists and will not be overwritten.", file=name)
        self._inside(first_new)
        self._added[first_new] = None
        self._write(name, data)
        self.hashes[name] = digest_bytes(data)

    def replace(self, name: str, data: bytes) -> None:
        if self._inside(name).read_bytes() != data:
            self._replaced[name] = data
            self.hashes[name] = digest_bytes(data)

    def remove(self, name: str) -> None:
        self._removed.append(name)

    def apply(self, check: Callable[[], None]) -> None:
        """Put everything in place. If that fails, or `check` raises, put back what was there."""
        with ExitStack() as undo:
            # Lists go first: after a kill, the next run finds entries missing and adds them.
            for name, data in self._replaced.items():
                before = self._inside(name).read_bytes()
                self._swap(name, data)
                undo.callback(self._swap, name, before)
            for name in self._removed:
                path = self.root / name
                before = self._inside(name).read_bytes()
                path.unlink()
                undo.callback(path.write_bytes, before)
            for name in self._added:
                (self.root / _WAITING / name).rename(self.root / name)
                undo.callback(_remove, self.root / name)
            _remove(self.root / _WAITING)
            check()
            undo.pop_all()

    def _inside(self, name: str) -> Path:
        path = (self.root / name).resolve()
        if not path.is_relative_to(self.root):
            cause = "A link leads from here to a place outside the checkout. Replace the link."
            raise InputError(cause, file=name)
        return path

    def _write(self, name: str, data: bytes) -> Path:
        path = self.root / _WAITING / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    def _swap(self, name: str, data: bytes) -> None:
        target, waiting = self._inside(name), self._write(name, data)
        shutil.copymode(target, waiting)
        waiting.replace(target)


@contextmanager
def changing(root: Path) -> Iterator[Changes]:
    """Keep other exports out of the checkout, and leave nothing of this one behind."""
    try:
        with ExitStack() as stack:
            lock = os.open(root, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(root / _WAITING)  # of an export that was killed
            stack.callback(_remove, root / _WAITING)
            yield Changes(root)
    except BlockingIOError:
        raise Conflict("Another export is writing to this checkout. Wait for it to end.") from None
    except OSError as error:
        cause = f"This cannot be written: {error.strerror}. Nothing was changed."
        raise InputError(cause, file=str(root)) from None


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()
