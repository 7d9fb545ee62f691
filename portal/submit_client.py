"""`claimboard submit`: upload books or results, follow their judging, print the scorecard."""

import argparse
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from time import monotonic, sleep
from typing import Any
from urllib.parse import quote

import httpx

from judging.core.errors import InputError
from judging.core.formats.text import storable
from leaderboard.core.graded_tasks.files import READABLE
from leaderboard.core.uploads.archives import ArchiveLimits, is_clutter
from leaderboard.core.uploads.metadata import (
    CUSTOM,
    FROZEN_BRIEF,
    NAME_FIELDS,
    RUN_FIELDS,
    current_key,
)
from portal.api_client import Exit, Stop, address, connect, request, request_json, say, show
from portal.submissions.upload import result_files
from portal.submissions.upload.choice_names import as_flags
from portal.submissions.upload.unpack import check_limits

_Found = tuple[str, Path, int]  # the name that a file is sent under, its path and its size
_LIMITS = ArchiveLimits()
_CHOICES = ("entry", "entry_by", "missing_as_fail", "files_are")
_FIELDS = (*NAME_FIELDS, "notes", "track", "team", "registration", "keep_private", *_CHOICES)
_UNFINISHED = ("waiting", "judging", "paused")

_EXIT_CODES = """\
exit codes:
  0  judged or published; with --no-wait, accepted; with --dry-run, the files can be read
  1  the files or metadata were refused, or an experiment's preview failed
  2  the command was mistyped
  3  the token is missing or refused, or the benchmark was not found
  4  try later: the quota is used up, another submission is active, submissions are closed,
     the registration is not open, or the limit of experiments is reached
  5  the portal did not answer; sending the same files again is safe
  6  rejected or withdrawn
  7  accepted, but not judged within --timeout"""


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.votes and not options.experiment:
        parser.error("--votes needs --experiment, because the site judges a submission itself")
    if options.registration is not None and not options.registration.strip():
        parser.error("--registration is empty; did `claimboard register` fail?")
    if options.registration and options.experiment:
        parser.error("an experiment is never published, so it cannot fill a registration")
    try:
        found = _find_files(options.paths)
        with connect(options.url) as portal:
            return (_experiment if options.experiment else _submit)(portal, found, options)
    except InputError as error:
        say(str(error))
        return Exit.REFUSED
    except Stop as stop:
        say(str(stop))
        return stop.code
    except KeyboardInterrupt:
        say("Stopped. If the upload was accepted, its judging continues.")
        return Exit.INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="claimboard submit",
        description="Upload books or a harness's results, and print the scorecard.\n"
        "The API token is read from CLAIMBOARD_TOKEN.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("paths", metavar="PATH", type=Path, nargs="+", help="a folder, an archive, or the files")
    add("--url", required=True, type=address, help="the portal's URL")
    add("--benchmark", required=True, metavar="SLUG")
    add("--team", help="which of your teams submits; if you have none, the name of a new one")
    add("--registration", metavar="ID", help="the one that this fills, from `claimboard register`")
    add("--keep-private", action="store_true", help="have it judged but not published")
    add("--experiment", action="store_true", help="a free, private trial of any number of books")
    add("--votes", type=Path, metavar="SCORE.json", help="an experiment's own `score --json`")
    add("--files-are", choices=["runs", "pages"], help="each file is a book, or they are joined")
    add("--dry-run", action="store_true", help="show how the files are read, and submit nothing")
    add("--no-wait", action="store_true", help="stop once the upload is accepted")
    add("--timeout", type=float, default=float("inf"), metavar="SECONDS", help="to wait")
    add("--json", action="store_true", help="print the submission and its scorecard as JSON")
    add = parser.add_argument_group("results for a task board").add_argument
    add("--entry", metavar="NAME", help="which entry of the files; all if they are runs of one")
    add("--entry-by", nargs="+", action="extend", metavar="COLUMN", help="what tells entries apart")
    add("--missing-as-fail", action="store_true", help="count missing results as failures")
    metadata = parser.add_argument_group("metadata, in place of metadata.yaml's")
    metadata.add_argument("--track", choices=[FROZEN_BRIEF, CUSTOM])
    for field in (*NAME_FIELDS, "notes"):
        metadata.add_argument(f"--{field.replace('_', '-')}", metavar="TEXT", type=storable)
    add = parser.add_argument_group("private metadata, which only your team sees").add_argument
    add("--tag", action="append", default=[], type=storable, help="can be repeated")
    add("--meta", action="append", default=[], type=_key_and_value, metavar="KEY=VALUE")
    return parser


def _key_and_value(typed: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in storable(typed).partition("="))
    if not (re.fullmatch(r"[\w.-]+", key) and value):
        raise argparse.ArgumentTypeError("write a key and a value, such as git_commit=4f2a9c1")
    if current_key(key) in (*_FIELDS, *RUN_FIELDS, "tags", "votes", "files", "books"):
        raise argparse.ArgumentTypeError(
            f"{key} is not a free key; use its option or metadata.yaml"
        )
    return key, value


def _find_files(paths: list[Path]) -> list[_Found]:
    with _naming_the_file():
        return [(name, f, f.stat().st_size) for path in paths for name, f in _files_at(path)]


def _read_files(found: list[_Found], limits: ArchiveLimits) -> list[tuple[str, bytes]]:
    sizes = [(name, size) for name, _, size in found]
    check_limits(sizes, replace(limits, packed_bytes=limits.unpacked_bytes))
    with _naming_the_file():
        files = [(name, file.read_bytes()) for name, file, _ in found]
    is_large = len(files) > _LIMITS.members or sum(size for _, size in sizes) > limits.packed_bytes
    if is_large and (len(files) > 1 or limits is result_files.LIMITS):
        files = [("upload.zip", _zipped(files))]
    check_limits([(name, len(data)) for name, data in files], _LIMITS)
    return files


def _results_among(found: list[_Found], paths: list[Path]) -> list[_Found]:
    """Without the logs in a harness's folder. A file that was named is always sent."""
    kept = [
        (name if result_files.is_wanted(name) else file.name, file, size)
        for name, file, size in found
        if file in paths or result_files.is_wanted(name)
    ]
    if not kept:
        raise InputError(f"No result files were found. {READABLE}")
    return kept


@contextmanager
def _naming_the_file() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.strerror}.", file=error.filename) from None


def _files_at(path: Path) -> list[tuple[str, Path]]:
    if not path.is_dir():
        return [(storable(path.as_posix()), path)]
    found = []
    for file in sorted(path.rglob("*")):
        name = storable(f"{path.resolve().name}/{file.relative_to(path).as_posix()}")
        if file.is_symlink() and not file.resolve().is_relative_to(path.resolve()):
            say(f"Left out {name}: it is a link that leads outside the folder.")
        elif file.is_file() and not is_clutter(name) and not file.name.startswith(".env"):
            found.append((name, file))
    return found


def _zipped(files: list[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files:
            # ZipInfo's fixed date gives the same bytes each time, so a retry is recognised.
            archive.writestr(zipfile.ZipInfo(name.lstrip("./")), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _submit(portal: httpx.Client, found: list[_Found], options: Any) -> Exit:
    route = f"benchmarks/{quote(options.benchmark, safe='')}/submissions/"
    # A refusal that comes while a large body is still being sent looks like a broken connection.
    has_books = request_json(portal, "GET", route).get("kind") != "tasks"
    if has_books:
        files = _read_files(found, _LIMITS)
    else:
        files = _read_files(_results_among(found, options.paths), result_files.LIMITS)
    content = _content(files, options)
    if options.dry_run:
        return _show_understood(
            request_json(portal, "POST", f"{route}check/", **content), options.json
        )
    submission = request_json(portal, "POST", route, **content)
    say(f"Received: {submission['url']}")
    for line in submission.get("understood", []):
        say(f"  {line}")
    for book in submission["books"] if has_books else []:
        say(f"  run {book['run']}  label {book['label']}  sha256 {book['sha256']}")
    _warn(submission)
    if not has_books and submission["status"] == "judged":
        say("Scored.")
    elif not options.no_wait:
        submission = _follow(portal, submission, monotonic() + options.timeout)
    _print_result(portal, submission, options.json)
    if submission["status"] in ("rejected", "withdrawn"):
        return Exit.ENDED
    is_late = submission["status"] in _UNFINISHED and not options.no_wait
    return Exit.UNFINISHED if is_late else Exit.OK


def _experiment(portal: httpx.Client, found: list[_Found], options: Any) -> Exit:
    route = f"benchmarks/{quote(options.benchmark, safe='')}/experiments/"
    if closed := request_json(portal, "GET", route, params={"kind": "submission"})["closed"]:
        raise Stop(Exit.NOT_NOW, closed)
    votes = options.votes and options.votes.resolve()
    content = _content(_read_files([f for f in found if f[1].resolve() != votes], _LIMITS), options)
    if votes:
        with _naming_the_file():
            content["files"].append(("votes", (storable(votes.name), votes.read_bytes())))
        check_limits([(name, len(data)) for _, (name, data) in content["files"]], _LIMITS)
    if options.dry_run:
        return _show_understood(
            request_json(portal, "POST", f"{route}check/", **content), options.json
        )
    made = request_json(portal, "POST", route, **content)
    say(f"Received: {made['url']}")
    _warn(made)
    route, deadline = f"experiments/{made['id']}/", monotonic() + options.timeout
    while not (made["scores"] or options.no_wait or monotonic() >= deadline):
        if made["status"] == "failed":
            raise Stop(Exit.REFUSED, made["warnings"][-1])
        sleep(max(0, min(1, deadline - monotonic())))
        made = request_json(portal, "GET", route)
    if options.json:
        scorecard = request_json(portal, "GET", f"{route}scorecard/") if made["scores"] else None
        show(json.dumps(made | {"scorecard": scorecard}, indent=2))
    elif made["scores"]:
        show(request(portal, "GET", f"{route}scorecard.md").text.rstrip())
    else:
        show(made["id"])
    return Exit.OK if made["scores"] or options.no_wait else Exit.UNFINISHED


def _content(files: list[tuple[str, bytes]], options: Any) -> dict[str, Any]:
    fields = {field: getattr(options, field) for field in _FIELDS}
    fields |= {**dict(options.meta), "tags": ",".join(options.tag)}
    fields["entry_by"] = ",".join(options.entry_by or [])
    return {
        "data": {field: value for field, value in fields.items() if value},
        "files": [("files", file) for file in files],
    }


def _show_understood(understood: Any, as_json: bool) -> Exit:
    lines = [f"run {b['run']}: {b['file']}, {b['words']:,} words" for b in understood["books"]]
    lines += understood.get("results", {}).get("summary", [])
    lines += [f"{key}: {value}" for key, value in understood["metadata"].items()]
    show(json.dumps(understood, indent=2) if as_json else "\n".join(lines))
    _warn(understood)
    if understood["obstacle"]:
        raise Stop(Exit.NOT_NOW, understood["obstacle"])
    return Exit.OK


def _follow(portal: httpx.Client, submission: Any, deadline: float) -> Any:
    said, pause = "", 0.25
    while True:
        if (line := _standing(submission)) != said:
            say(said := line)
        if submission["status"] not in _UNFINISHED or monotonic() >= deadline:
            return submission
        pause = min(pause * 1.5, 3 if submission["status"] == "judging" else 15)
        sleep(max(0, min(pause, deadline - monotonic())))
        submission = request_json(portal, "GET", f"submissions/{submission['id']}/")


def _standing(submission: Any) -> str:
    parts = [submission["status"].capitalize()]
    if (progress := submission["progress"]) and submission["status"] != "waiting":
        parts.append(f"{progress['done']} of {progress['total']} cells")
        if progress["ahead"]:
            parts.append(f"{progress['ahead']} ahead in the queue")
        if (progress["seconds_left"] or 0) >= 60:
            parts.append(f"about {round(progress['seconds_left'] / 60)} min left")
    return f"{', '.join(parts)}. {submission['reason']}".strip()


def _print_result(portal: httpx.Client, submission: Any, as_json: bool) -> None:
    route = f"submissions/{submission['id']}/scorecard"
    if as_json:
        scorecard = request_json(portal, "GET", f"{route}/") if submission["score"] else None
        show(json.dumps(submission | {"scorecard": scorecard}, indent=2))
    elif submission["score"]:
        show(request(portal, "GET", f"{route}.md").text.rstrip())
    else:
        if submission["status"] == "judged":
            say("The benchmark is sealed, so you see the score once it is published.")
        show(submission["id"])


def _warn(answer: Any) -> None:
    for warning in answer["warnings"]:
        say(f"Warning: {as_flags(warning)}")
