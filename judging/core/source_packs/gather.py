"""Collects sources from files, folders and git repositories, always in the same order."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from judging.core.errors import InputError
from judging.core.formats.text import composed, decode_text, describe_size
from judging.core.source_packs import git
from judging.core.source_packs.pack_file import (
    LONGEST_NAME,
    MAX_PACK_BYTES,
    MAX_SOURCE_BYTES,
    MAX_SOURCES,
    Source,
    too_large,
)
from judging.core.source_packs.secrets import why_secret

_LINK = "a link; name its target to pack that"
_TOO_LARGE = f"over {describe_size(MAX_SOURCE_BYTES)}; split it to pack it"
_NOT_TEXT = "not plain text; if it is a document, save it as text"
_EXCLUDED = "excluded with --exclude"


@dataclass
class Gatherer:
    """`left_out`, as names by reason, and `packed` are complete once all sources have been read."""

    exclude: Sequence[str] = ()
    # What to pack although it looks like a secret.
    keep: Sequence[str] = ()
    most_commits: int | None = None
    # The pack's own file, which may be in a folder that is packed.
    output: Path | None = None
    to_text: Callable[[bytes, str], str] = decode_text
    left_out: dict[str, list[str]] = field(default_factory=dict)
    packed: Counter[str] = field(default_factory=Counter)

    def sources(self, paths: Sequence[Path]) -> Iterator[Source]:
        """The name of a single folder is not used, so that any copy of it has the same digest."""
        files: list[tuple[str, Path]] = []
        repositories: list[tuple[str, Path]] = []
        for name, path in _named(paths):
            for found in self._walk(name, path):
                (repositories if found[1].is_dir() else files).append(found)
                if len(files) > MAX_SOURCES:
                    raise too_large()
        if sum(_text_size(path) for _, path in files) > MAX_PACK_BYTES:
            raise too_large()
        for name, path in files:
            with path.open("rb") as file:
                data = file.read(MAX_SOURCE_BYTES + 1)
            yield from self._checked("file", name, name, self._text(name, data))
        for name, path in repositories:
            yield from self._history(name, path)

    def _walk(self, root_name: str, root: Path) -> Iterator[tuple[str, Path]]:
        """Files and repositories, with their names in the pack."""
        waiting: list[tuple[str, Path, set[Path] | None]] = [(root_name, root, None)]
        while waiting:
            name, path, ignored = waiting.pop()
            if _matches(name, self.exclude):
                self._leave_out(_EXCLUDED, name)
            elif ignored and path in ignored:
                self._leave_out("named in .gitignore", name)
            elif path.is_symlink():
                self._leave_out(_LINK, name)
            elif path.is_file():
                yield name, path
            elif not path.is_dir():
                self._leave_out("not an ordinary file", name)
            else:
                children = {
                    _name_of(child): child for child in path.iterdir() if child != self.output
                }
                if is_repository := bool(children.pop(".git", None)):
                    yield name, path
                if is_repository or (ignored is None and ".gitignore" in children):
                    ignored = git.ignored_paths(path)
                for child in sorted(children, reverse=True):
                    waiting.append((_joined(name, child), children[child], ignored))

    def _history(self, name: str, repository: Path) -> Iterator[Source]:
        commits, history = git.list_commits(repository), _joined(name, "history")
        if git.is_shallow(repository):
            self._leave_out(
                "not in a shallow clone; run `git fetch --unshallow`", f"older {history}"
            )
        if older := len(commits) - len(commits[: self.most_commits]):
            self._leave_out("older than --commits allows", f"{history} ({older:,} commits)")
        if len(commits) - older > MAX_SOURCES:
            raise too_large()
        about = ""
        for change in git.read_changes(repository, commits[: self.most_commits]):
            commit = f"commit {change.commit[:12]}"
            if change.path:
                path = _joined(name, composed(change.path))
                yield from self._change(f"{path} in {commit}", path, change.data, about)
            else:
                commit = _joined(name, commit)
                message = list(self._checked("commit", commit, "", self._text(commit, change.data)))
                # Its author, date and subject say when and why each of its changes was made.
                about = "\n".join(message[0].text.split("\n")[1:5])[:300] if message else ""
                yield from message

    def _change(self, name: str, path: str, diff: bytes, about: str) -> Iterator[Source]:
        header, start, lines = diff.partition(b"\n@@ ")
        if _matches(path, self.exclude):
            self._leave_out(_EXCLUDED, name)
        elif len(diff) > MAX_SOURCE_BYTES:
            self._leave_out(_TOO_LARGE, name)
        elif b"\nBinary files " in header:
            self._leave_out(_NOT_TEXT, name)
        elif b"\ndeleted file mode" in header:
            yield from self._checked("change", name, path, f"{about}\nThe file was deleted.")
        elif text := self._text(name, start + lines):
            yield from self._checked("change", name, path, about + text)

    def _text(self, name: str, data: bytes) -> str:
        if len(data) > MAX_SOURCE_BYTES:
            self._leave_out(_TOO_LARGE, name)
            return ""
        try:
            return self.to_text(data, name)
        except InputError as error:
            cause = error.problems[0].cause
            is_binary = "not plain text" in cause or "binary file" in cause
            self._leave_out(_NOT_TEXT if is_binary else cause.removesuffix("."), name)
            return ""

    def _checked(self, kind: str, name: str, path: str, text: str) -> Iterator[Source]:
        if len(text.encode()) > MAX_SOURCE_BYTES:
            self._leave_out(_TOO_LARGE, name)
        elif not _matches(path or name, self.keep) and (why := why_secret(path, text)):
            self._leave_out("may be secret; if not, pack it with --keep", f"{name} ({why})")
        elif text.strip():
            self.packed[kind] += 1
            yield Source(name[-LONGEST_NAME:], text)

    def _leave_out(self, reason: str, name: str) -> None:
        self.left_out.setdefault(reason, []).append(name)


def _named(paths: Sequence[Path]) -> list[tuple[str, Path]]:
    named: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError("There is no such file or folder.", file=str(path))
        path = path.resolve()
        if named.setdefault(_name_of(path), path) != path:
            cause = "Another file or folder has this name. Pack a folder that contains both."
            raise InputError(cause, file=str(path))
    if len(named) == 1 and path.is_dir():
        return [("", path)]
    return sorted(named.items())


def _name_of(path: Path) -> str:
    return composed(os.fsencode(path.name).decode(errors="replace"))


def _joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _matches(name: str, patterns: Sequence[str]) -> bool:
    """A pattern can name a file or a folder above it, by its last part or its whole path."""
    if not (name and patterns):
        return False
    path = PurePosixPath(name)
    names = [*path.parts, name, *map(str, path.parents[:-1])]
    return any(
        fnmatchcase(each, str(PurePosixPath(pattern))) for pattern in patterns for each in names
    )


def _text_size(path: Path) -> int:
    """Enough to refuse a folder that is far too large before it is read."""
    size = path.stat().st_size
    with path.open("rb") as file:
        return 0 if size > MAX_SOURCE_BYTES or b"\0" in file.read(4096) else size
