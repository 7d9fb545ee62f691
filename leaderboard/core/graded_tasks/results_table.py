"""The rows of a table of tasks graded elsewhere: our own columns, or ADE-bench's results.tsv."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal

from judging.core.errors import InputError, Problem
from judging.core.formats.claimfiles import MAX_ID_LENGTH
from judging.core.formats.tables import Row, read_table
from judging.core.formats.text import decode_text
from leaderboard.core.uploads.quantities import parse_dollars, parse_seconds

_OWN = ("entry", "item", "result")
_SCORED = ("entry", "item", "score")
_ADE = ("task_id", "result", "agent", "model_name")
# Columns that describe an entry or one attempt, so they are not an item's tags.
_ENTRY_COLUMNS = ("model", "version", "effort", "submitted_by")
_NOT_TAGS = {*_OWN, *_ENTRY_COLUMNS, "run", "score", "pass_mark", "cost", "seconds", "tags"}
_WORDS = {
    **dict.fromkeys(("pass", "passed", "true", "yes", "correct"), True),
    **dict.fromkeys(("fail", "failed", "false", "no", "incorrect"), False),
}
_SCORE = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?)\s*(%?)")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(\d+),(\d+)(?![\d.,])")
_COULD_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_POINT_COULD_BE_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,])")
_POINTS_AND_COMMA = re.compile(r"\d\.\d{3},\d")


@dataclass(frozen=True)
class Attempt:
    """One row. `passed` is None for a blank result, and `run` is "" where it is not given."""

    file: str
    line: int
    entry: tuple[str, str, str]  # system, model and plugin set; the last two from ADE-bench only
    run: str
    item: str
    passed: bool | None
    cost: float | None = None
    seconds: float | None = None
    tags: dict[str, str] = field(default_factory=dict)
    about_entry: dict[str, str] = field(default_factory=dict)


def read_attempts(data: bytes, name: str, pass_mark: str = "") -> list[Attempt]:
    rows, is_ade = _read_rows(data, name)
    if not rows:
        raise InputError("This table has headings but no rows.", file=name)
    reader = _RowReader(name, rows, pass_mark)
    attempts, problems = [], []
    for row in rows:
        try:
            attempts.append(reader.ade(row) if is_ade else reader.own(row))
        except ValueError as error:
            problems.append(Problem(str(error), name, f"line {row.line}"))
    if is_ade:
        attempts = _with_agents(attempts)
    cause = f"The {'agent' if is_ade else 'entry'} is blank. Fill it in on every row."
    problems += [Problem(cause, name, f"line {a.line}") for a in attempts if not a.entry[0]]
    if problems:
        raise InputError(problems)
    return attempts


def _read_rows(data: bytes, name: str) -> tuple[list[Row], bool]:
    start = decode_text(data, name)[:10_000].lower()
    shapes: list[tuple[str, ...]] = [_OWN, _SCORED]
    if re.search("task.id", start):
        shapes.insert(0, _ADE)
    refusals = []
    for required in shapes:
        try:
            rows = read_table(data, name, required=required)
            return [Row(row.line, _snake_keys(row.cells)) for row in rows], required == _ADE
        except InputError as error:
            refusals.append(error)
    # Prefer an error in the rows to a missing heading, which may belong to another format.
    raise min(refusals, key=lambda error: "No column is headed" in str(error))


def _snake_keys(cells: dict[str, str]) -> dict[str, str]:
    return {"_".join(key.replace("-", " ").split()): value for key, value in cells.items()}


def _with_agents(attempts: list[Attempt]) -> list[Attempt]:
    """ADE-bench leaves the agent or model blank on a trial that broke before it started."""
    named = {each.entry for each in attempts if each.entry[0] and each.passed is not None}

    def owner(attempt: Attempt) -> tuple[str, str, str]:
        fitting = [
            entry
            for entry in named
            if all(ours in ("", theirs) for ours, theirs in zip(attempt.entry, entry, strict=True))
        ]
        return fitting[0] if len(fitting) == 1 else attempt.entry

    return [a if a.entry in named else replace(a, entry=owner(a)) for a in attempts]


class _RowReader:
    def __init__(self, name: str, rows: list[Row], pass_mark: str) -> None:
        self.name = name
        self.pass_mark = pass_mark
        # "1,250" alone is ambiguous, but one "0,75" shows how the whole table writes numbers.
        numbers = [
            row.cells.get(column, "")
            for row in rows
            for column in ("result", "score", "cost", "seconds", "time_seconds")
        ]
        commas = [match[0] for text in numbers if (match := _DECIMAL_COMMA.search(text))]
        self.decimal_commas = not all(map(_COULD_BE_THOUSANDS.fullmatch, commas))
        self.decimal_points = any("." in text for text in numbers)

    def ade(self, row: Row) -> Attempt:
        cells = row.cells
        return Attempt(
            self.name,
            row.line,
            entry=(cells["agent"], cells["model_name"], cells.get("plugin_set", "")),
            run="",
            item=_item(cells["task_id"]),
            passed=self.passed(cells["result"], ""),
            cost=parse_dollars(self.with_points(cells.get("cost", ""))),
            seconds=parse_seconds(self.with_points(cells.get("time_seconds", ""))),
        )

    def own(self, row: Row) -> Attempt:
        cells = row.cells
        result = cells["result"] if "result" in cells else cells["score"]
        tags = {key: value for key, value in cells.items() if key not in _NOT_TAGS}
        return Attempt(
            self.name,
            row.line,
            entry=(" ".join(cells["entry"].split()), "", ""),
            run=re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", cells.get("run", "")),
            item=_item(cells["item"]),
            passed=self.passed(result, cells.get("pass_mark") or self.pass_mark),
            cost=parse_dollars(self.with_points(cells.get("cost", ""))),
            seconds=parse_seconds(self.with_points(cells.get("seconds", ""))),
            tags={k: v for k, v in (tags | _listed_tags(cells.get("tags", ""))).items() if v},
            about_entry={key: cells[key] for key in _ENTRY_COLUMNS if cells.get(key)},
        )

    def passed(self, result: str, mark: str) -> bool | None:
        if not result or result.lower() in _WORDS:
            return _WORDS.get(result.lower())
        score = self.score(result, "is not a result. Write pass, fail or a score")
        if not mark:
            if score in (0, 1) and "%" not in result:
                return bool(score)
            raise ValueError(f"{result[:40]} is a score. Give --pass-mark to set what passes.")
        lowest = self.score(mark, "is not a pass mark. Write a number, like 0.7 or 70%")
        if "%" in result and "%" not in mark and lowest > 1:
            raise ValueError(f"{result[:40]} is a percentage. Write the pass mark as {mark}%.")
        if "%" in mark and "%" not in result and score > 1:
            raise ValueError(f"{result[:40]} is not a percentage. Write the pass mark without %.")
        return score >= lowest

    def score(self, text: str, complaint: str) -> Decimal:
        if not (match := _SCORE.fullmatch(self.with_points(text).lower())):
            raise ValueError(f"{text[:40]!r} {complaint}.")
        digits = match[1].replace(",", "" if _COULD_BE_THOUSANDS.fullmatch(match[1]) else ".")
        return Decimal(digits) / (100 if match[2] else 1)

    def with_points(self, text: str) -> str:
        if _POINTS_AND_COMMA.search(text):
            return text.replace(".", "").replace(",", ".")
        if self.decimal_commas:
            if _POINT_COULD_BE_THOUSANDS.search(text):
                raise _ambiguous(text)
            return _DECIMAL_COMMA.sub(r"\1.\2", text)
        if not self.decimal_points and _COULD_BE_THOUSANDS.fullmatch(text):
            raise _ambiguous(text)
        return text


def _ambiguous(text: str) -> ValueError:
    readings = f"{re.sub('[.,]', '', text)} or {text.replace(',', '.')}"
    return ValueError(f"{text} could be {readings}. Write it without a thousands separator.")


def _item(text: str) -> str:
    item = " ".join(text.split())
    if not item:
        raise ValueError("The item is blank. Fill it in.")
    if len(item) > MAX_ID_LENGTH or not item.isprintable():
        raise ValueError(f"An item's name may have at most {MAX_ID_LENGTH} printable characters.")
    return item


def _listed_tags(text: str) -> dict[str, str]:
    """`area=sales; level=hard` gives two tags; words with no name go under `tags`."""
    tags, unnamed = {}, []
    for part in filter(None, map(str.strip, re.split("[;,|]", text))):
        if pair := re.fullmatch(r"([^=:]+?)\s*[=:]\s*(.*)", part):
            tags[pair[1].lower()] = pair[2]
        else:
            unnamed.append(part)
    return {"tags": ", ".join(sorted(unnamed))} | tags
