"""Asks git for ignored files and history, in ways that nobody's settings can change."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, NamedTuple

from judging.core.errors import InputError
from judging.core.source_packs.pack_file import MAX_SOURCE_BYTES

_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", f"core.attributesFile={os.devnull}")
# The message is indented, so that none of its lines can look like the start of a commit or diff.
_DIFF_TREE = (
    *("diff-tree", "--stdin", "--always", "--root", "--patch", "--irreversible-delete"),
    *("--no-renames", "--encoding=UTF-8", "--date=iso"),
    "--format=commit %H%nAuthor: %an%nDate: %ad%n%n%w(0,4,4)%B",
)
_START = re.compile(rb'commit ([0-9a-f]{40,})$|diff --git "?a/(.+?)"? "?b/\2"?$')


class Change(NamedTuple):
    commit: str
    # Empty for the commit's author, date and message.
    path: str
    # Cut a little after MAX_SOURCE_BYTES.
    data: bytes


def ignored_paths(folder: Path) -> set[Path]:
    """What .gitignore files name and git does not track. The folder need not be a repository."""
    with TemporaryDirectory() as empty:
        elsewhere = []
        if not (folder / ".git").exists():
            _output(folder, "init", "--bare", empty)
            elsewhere = [f"--git-dir={empty}", "--work-tree=."]
        options = ("--others", "--ignored", "--directory", "--exclude-per-directory=.gitignore")
        listed = _output(folder, *elsewhere, "ls-files", "-z", *options)
    return {folder / os.fsdecode(name) for name in listed.split(b"\0") if name}


def is_shallow(repository: Path) -> bool:
    return _output(repository, "rev-parse", "--is-shallow-repository").strip() == b"true"


def list_commits(repository: Path) -> list[bytes]:
    """Those of the branch that is checked out, newest first. Other branches differ by clone."""
    return _output(repository, "rev-list", "--ignore-missing", "HEAD", "--").split()


def read_changes(repository: Path, commits: list[bytes]) -> Iterator[Change]:
    """Each commit's message, and then its change to each file."""
    with _running(repository, *_DIFF_TREE, given=b"\n".join([*commits, b""])) as output:
        commit, path, data, at_line_start = "", "", bytearray(), True
        for line in iter(lambda: output.readline(10_000), b""):
            if at_line_start and (start := _START.match(line)):
                if commit:
                    yield Change(commit, path, bytes(data))
                commit = start[1].decode() if start[1] else commit
                path, data = (start[2] or b"").decode(errors="replace"), bytearray()
            if len(data) <= MAX_SOURCE_BYTES:
                data += line
            at_line_start = line.endswith(b"\n")
        if commit:
            yield Change(commit, path, bytes(data))


def _output(folder: Path, *arguments: str) -> bytes:
    with _running(folder, *arguments) as output:
        return output.read()


@contextmanager
def _running(folder: Path, *arguments: str, given: bytes = b"") -> Iterator[IO[bytes]]:
    command = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments]
    # In a git hook, these name another repository.
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    with TemporaryFile() as stdin, TemporaryFile() as stderr:
        stdin.write(given)
        stdin.seek(0)
        try:
            git = subprocess.Popen(
                command, cwd=folder, env=env, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr
            )
        except FileNotFoundError:
            cause = "Reading a repository or a .gitignore file needs git, which is not installed."
            raise InputError(cause, file=str(folder)) from None
        with git:
            assert git.stdout
            yield git.stdout
        if git.returncode:
            stderr.seek(0)
            cause = stderr.readline().decode(errors="replace").strip()
            raise InputError(f"git could not read this ({cause}).", file=str(folder))
