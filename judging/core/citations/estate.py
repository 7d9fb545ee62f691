"""The estate index: the commits, paths, tables and dashboards that exist."""

import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from judging.core.errors import InputError, Problem
from judging.core.formats.jsonfile import load_json
from judging.core.formats.tables import read_table
from judging.core.formats.text import decode_text, storable, without_fence

Estate = dict[str, list[str]]
KINDS = ("commits", "paths", "tables", "dashboards")

_KIND_NAMED = {name: kind for kind in KINDS for name in (kind, kind[:-1])} | {
    "view": "tables",
    "views": "tables",
    "file": "paths",
    "files": "paths",
}
_HEADING = re.compile(r"(?:#+ *|\[)?(\w+)[\]:]?")
_KIND_AND_NAME = re.compile(r"\"?(\w+)\"? *[:,;\t] *(.+)")
_CELL_BREAK = re.compile(r"[,;\t|]")
_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_TABLE = re.compile(r"[^\s,;]+")


def merged_estate(*parts: Mapping[str, Iterable[str]]) -> Estate:
    return {kind: sorted({name for part in parts for name in part.get(kind, ())}) for kind in KINDS}


def read_repository(folder: Path) -> Estate:
    """Every commit on any branch or tag, and every path in any of those commits."""
    if _git(folder, "rev-parse", "--is-shallow-repository").strip() == "true":
        raise InputError(
            "This is a shallow clone, so older commits would count as invented. "
            "Run `git fetch --unshallow` in it first.",
            file=str(folder),
        )
    commits = _git(folder, "rev-list", "--all").split()
    if not commits:
        raise InputError("This repository has no commits.", file=str(folder))
    options = ("--all", "--root", "-m", "--no-renames", "--no-relative", "--no-show-signature")
    paths = _git(folder, "log", *options, "--name-only", "--format=", "-z").split("\0")
    return merged_estate({"commits": commits, "paths": filter(None, paths)})


def read_estate(data: bytes, name: str) -> Estate:
    """An index as JSON, a table with the columns `kind` and `name`, or a plain list.

    A list has one name per line. A name is a database table unless its line, or a heading above
    it, says otherwise: `dashboard: Weekly sales`, or `[dashboards]`.
    """
    text = without_fence(decode_text(data, name))
    if name.lower().endswith(".json") or text.lstrip().startswith("{"):
        listed = _from_json(load_json(data, name), name)
    elif column := _kind_column(text):
        listed = [
            (_KIND_NAMED.get(row.cells[column].lower(), ""), row.cells["name"], f"line {row.line}")
            for row in read_table(data, name, required=(column, "name"))
        ]
    else:
        listed = _from_list(text)
    problems = [
        Problem(cause, name, place) for kind, item, place in listed if (cause := _fault(kind, item))
    ]
    if problems:
        raise InputError(problems)
    if not listed:
        raise InputError("This lists no commits, paths, tables or dashboards.", file=name)
    return merged_estate(
        *({kind: [item.lower() if kind == "commits" else item]} for kind, item, _ in listed)
    )


def _kind_column(text: str) -> str:
    """The heading of the `kind` or `type` column, or "" if the text is not such a table."""
    for line in text.lower().split("\n", 20)[:20]:
        cells = {cell.strip('" ') for cell in _CELL_BREAK.split(line)}
        if "name" in cells and (headings := cells & {"kind", "type"}):
            return min(headings)
    return ""


def _from_list(text: str) -> list[tuple[str, str, str]]:
    listed, section = [], "tables"
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.strip().rstrip(",;\t ").removeprefix("- ").strip()
        heading, pair = _HEADING.fullmatch(line), _KIND_AND_NAME.fullmatch(line)
        if heading and heading[1].lower() in KINDS:
            section = heading[1].lower()
        elif pair and pair[1].lower() in _KIND_NAMED:
            listed.append((_KIND_NAMED[pair[1].lower()], pair[2].strip('"`'), f"line {number}"))
        elif line and not line.startswith("#"):
            listed.append((section, line.strip('"`'), f"line {number}"))
    return listed


def _from_json(value: object, name: str) -> list[tuple[str, str, str]]:
    if not isinstance(value, dict) or not value.keys() <= set(KINDS):
        raise InputError(f"An estate index has only the keys {', '.join(KINDS)}.", file=name)
    for kind, items in value.items():
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise InputError("This must be a list of names in quotes.", file=name, place=kind)
    return [(kind, storable(item).strip(), kind) for kind in value for item in value[kind]]


def _fault(kind: str, item: str) -> str:
    if not kind:
        return "The kind must be commit, path, table or dashboard."
    if not item:
        return "A name is empty."
    if kind == "commits" and not _COMMIT.fullmatch(item.lower()):
        return f"“{item[:80]}” is not a commit hash of 7 to 64 hexadecimal digits."
    if kind == "tables" and not _TABLE.fullmatch(item):
        return (
            f"“{item[:80]}” is not one table's name. List one name per line. For a dashboard, "
            "begin the line with “dashboard:”."
        )
    return ""


def _git(folder: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", "-C", str(folder), *arguments], capture_output=True)
    except FileNotFoundError:
        raise InputError("Reading a repository needs git, which is not installed.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().split("\n")[0]
        raise InputError(f"git could not read this as a repository ({cause}).", file=str(folder))
    return done.stdout.decode(errors="replace")
