"""Reading uploaded claim files and archives, with their settings and estate index."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from judging.core.citations.estate import Estate, read_estate
from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.claimfiles import CATEGORY_MAP, ClaimFiles, is_claim_file, read_claims
from judging.core.formats.text import MEGABYTE, describe_size
from leaderboard.core.export_format.definition import ESTATE
from leaderboard.core.export_format.settings import SETTINGS, Settings, read_settings
from leaderboard.core.uploads.archives import (
    ArchiveLimits,
    clean_path,
    is_archive_name,
    is_clutter,
    read_archive,
)

MAX_BYTES = 20 * MEGABYTE
_ARCHIVE_LIMITS = ArchiveLimits(members=20_000)
_EXTRA_NAMES = (SETTINGS, "benchmark.yml", ESTATE)


@dataclass(frozen=True)
class ClaimUpload:
    found: ClaimFiles
    has_category_map: bool = False
    settings: Settings | None = None
    estate: Estate | None = None
    ignored: tuple[str, ...] = ()
    is_sheet: bool = False  # its claims already have all their tags, and only some make strata


def read_claim_upload(files: Sequence[tuple[str, IO[bytes]]]) -> ClaimUpload:
    """Read the files, or raise an InputError that lists every problem in them."""
    problems: list[Problem] = []
    contents, ignored = _gather(files, problems)
    settings = estate = None
    for path in [path for path in contents if _name(path) in _EXTRA_NAMES]:
        with collecting(problems):
            if _name(path) == ESTATE:
                estate = read_estate(contents.pop(path), path)
            else:
                settings = read_settings(contents.pop(path), path)
    if contents or not problems:
        with collecting(problems):
            found = read_claims(contents)
    if problems:
        raise InputError(problems)
    has_map = any(_name(path) == CATEGORY_MAP for path in contents)
    return ClaimUpload(found, has_map, settings, estate, tuple(ignored))


def read_within_limit(file: IO[bytes], name: str, room: int = MAX_BYTES) -> bytes:
    data = file.read(room + 1)
    _check_size(len(data), name, room)
    return data


def _gather(
    files: Sequence[tuple[str, IO[bytes]]], problems: list[Problem]
) -> tuple[dict[str, bytes], list[str]]:
    contents: dict[str, bytes] = {}
    ignored = []
    room = MAX_BYTES
    for given, file in files:
        with collecting(problems):
            name = clean_path(given)
            if is_archive_name(name):
                taken = _the_benchmark(dict(_members(file, name, room)))
            elif _is_wanted(name):
                taken = {name: read_within_limit(file, name, room)}
            else:
                taken = {}
                ignored += [] if is_clutter(name) else [name]
            for path, data in taken.items():
                contents[_unused(path, contents)] = data
                room -= len(data)
    return contents, ignored


def _members(file: IO[bytes], name: str, room: int) -> Iterator[tuple[str, bytes]]:
    for member in read_archive(file, name, _ARCHIVE_LIMITS):
        if _is_wanted(member.path) and not member.is_link:
            _check_size(member.size, member.path, room)
            room -= member.size
            yield member.path, member.read()


def _the_benchmark(members: dict[str, bytes]) -> dict[str, bytes]:
    """From a whole repository, keep only claims/, the settings and the estate index."""
    roots = [f"/{path}".partition("/claims/")[0] for path in members if "/claims/" in f"/{path}"]
    if not roots:
        return members
    prefix = f"{min(roots, key=len)}/".removeprefix("/")
    within = {p.removeprefix(prefix): data for p, data in members.items() if p.startswith(prefix)}
    return {p: d for p, d in within.items() if p.startswith("claims/") or p.lower() in _EXTRA_NAMES}


def _unused(path: str, taken: dict[str, bytes]) -> str:
    """Browsers send names without their folders, so two files may have the same name."""
    copy, unused = 1, path
    while unused in taken:
        copy += 1
        unused = f"copy {copy}/{path}"
    return unused


def _name(path: str) -> str:
    return posixpath.basename(path).lower()


def _is_wanted(path: str) -> bool:
    return not is_clutter(path) and (is_claim_file(path) or _name(path) in _EXTRA_NAMES)


def _check_size(size: int, name: str, room: int) -> None:
    if size > room:
        raise InputError(f"The upload is over the limit of {describe_size(MAX_BYTES)}.", file=name)
