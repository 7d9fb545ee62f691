"""Tables with a row for each trial, whether they came as CSV, Excel or JSON."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from judging.core.errors import InputError, Problem
from judging.core.formats.tables import Row, read_tables, sheet_name
from leaderboard.core.graded_tasks import columns
from leaderboard.core.graded_tasks.attempts import (
    Attempt,
    Reading,
    are_whole_runs,
    item_name,
    short_reason,
)
from leaderboard.core.graded_tasks.harnesses import ade_bench
from leaderboard.core.graded_tasks.identities import DESCRIBING
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.scale import graded
from leaderboard.core.graded_tasks.table_doubts import doubts_about
from leaderboard.core.graded_tasks.total_rows import find_totals
from leaderboard.core.graded_tasks.values import (
    Notation,
    Result,
    is_blank,
    is_number,
    is_verdict,
    parse_number,
    parse_result,
)
from leaderboard.core.uploads.quantities import parse_dollars, parse_seconds, parse_tokens

__all__ = ["Attempt", "read_attempts", "read_rows", "read_table_file"]

_ABOUT_ENTRY = ("model", "version", "effort", "submitted_by")
_FIGURES: dict[str, Callable[[str], float | None]] = {
    **dict.fromkeys(("cost", "warehouse_cost", "total_cost"), parse_dollars),
    "seconds": parse_seconds,
    "tokens": parse_tokens,
}
# A bad value under one of these headings is refused. Under others, the column is left out.
_STRICT = ("cost", "seconds", "time_seconds")
_ROLE_WORDS = {"cost": "model cost", "item": "task", "reason": "failure reason"}


def read_attempts(data: bytes, name: str, pass_mark: str = "") -> list[Attempt]:
    options = Options(pass_mark=pass_mark)
    tables = read_table_file(data, name, options)
    return graded([attempt for each in tables for attempt in each.attempts], options).attempts


def read_table_file(data: bytes, name: str, options: Options) -> list[Reading]:
    """A reading for each sheet. Where several have no entry column, their titles name entries."""

    def meaning(heading: str) -> str:
        is_chosen = columns.plain(heading) == columns.plain(options.scorer) != ""
        return "result" if is_chosen else columns.meaning(heading)

    tables = read_tables(data, name, required=("item", "result"), meaning=meaning)
    return [
        read_rows(
            rows, sheet_name(name, title), options, entry=title if tables.keys() - {title} else ""
        )
        for title, rows in tables.items()
    ]


def read_rows(
    rows: list[Row], name: str, options: Options, *, unit: str = "line", entry: str = ""
) -> Reading:
    """`unit` is what `Row.line` counts. `entry` is the name to use if nothing gives another."""
    if not rows:
        raise InputError("This table has headings but no rows.", file=name)
    keys = {key: "_".join(key.replace("-", " ").split()) for key in rows[0].cells}
    rows = [Row(row.line, {keys[key]: cell for key, cell in row.cells.items()}) for row in rows]
    if len(rows) > 1 and all(re.fullmatch(r":?-{3,}:?", c) for c in rows[0].cells.values()):
        rows = rows[1:]  # the line under a Markdown table's headings
    return _Table(rows, name, options, unit).read(entry)


class _Table:
    def __init__(self, rows: list[Row], name: str, options: Options, unit: str) -> None:
        self.rows, self.name, self.options, self.unit = rows, name, options, unit
        self.headings = list(rows[0].cells)
        self.is_ade = ade_bench.is_its_table(self.headings)
        self.reading = Reading("ADE-bench table" if self.is_ade else "table")
        self.roles = self.by_headings()
        self.leave_out_totals()
        if self.is_ade:
            before, self.rows = self.rows, ade_bench.repaired(self.rows)
            self.reading.warnings += ade_bench.about_unknown_models(before, self.rows, name)
        self.choose_result()
        numeric = ("result", "score", "maximum", "cost", "warehouse_cost", "total_cost", "seconds")
        self.notation = Notation(text for role in numeric for text in self.values(role))
        letters = {text.lower() for role in ("result", "score") for text in self.values(role)}
        self.p_means = "0.5" if letters & {"c", "i"} else "pass" if "f" in letters else ""
        self.leave_out_unreadable()
        self.choose_item()
        self.find_task_set()
        self.check_descriptions()
        self.run_columns = self.find_runs()
        unused = [h for h in self.headings if h not in (*self.roles.values(), *self.run_columns)]
        if self.is_ade:
            unused = [h for h in unused if h not in (*ade_bench.SET_UP, "plugin_set")]
        self.reading.ignored += [
            heading
            for heading in unused
            if columns.is_measure(heading)
            or columns.known_as(heading) in ("score", "result")
            or (self.is_ade and heading in ade_bench.IGNORED)
        ]
        self.tag_columns = [heading for heading in unused if heading not in self.reading.ignored]

    def values(self, role: str) -> set[str]:
        heading = self.roles.get(role)
        return {row.cells[heading] for row in self.rows} if heading else set()

    def problem(self, cause: str, line: int) -> Problem:
        return Problem(cause, self.name, f"{self.unit} {line}")

    def by_headings(self) -> dict[str, str]:
        roles = columns.roles_of(self.headings)
        if self.is_ade:
            roles |= {"entry": "agent", "item": "task_id", "model": "model_name"}
        if "run" in self.headings:
            roles["run"] = "run"
        for role, chosen in (("maximum", self.options.max_score), ("score", self.options.scorer)):
            for heading in self.headings:
                if chosen and columns.plain(heading) == columns.plain(chosen):
                    roles = {r: h for r, h in roles.items() if h != heading} | {role: heading}
        if "item" not in roles or not roles.keys() & {"result", "score"}:
            cause = "This table needs one column for the task, and another for its result."
            raise InputError(cause, file=self.name)
        return roles

    def leave_out_totals(self) -> None:
        totals, alike = find_totals(self.rows, self.roles, set(self.options.known_items))
        for line, label in sorted(totals.items()):
            cause = f"The row {label!r} sums up other rows, so it was left out."
            self.reading.warnings.append(self.problem(cause, line))
        for label, line in {label: line for line, label in reversed(alike.items())}.items():
            cause = f"{label!r} was read as a task. If it sums up other rows, remove it."
            self.reading.warnings.append(self.problem(cause, line))
        self.rows = [row for row in self.rows if row.line not in totals]
        if not self.rows:
            raise InputError("This table has totals, but no row for a task.", file=self.name)

    def choose_result(self) -> None:
        """Beside a score, a result must be a plain pass or fail. Otherwise one is left out."""
        if not self.roles.keys() >= {"result", "score"}:
            return
        result, score = (columns.known_as(self.roles[role]) for role in ("result", "score"))
        has_verdicts = all(map(is_verdict, self.values("result")))
        is_numeric = all(is_blank(t) or is_number(t) or "/" in t for t in self.values("score"))
        is_chosen = columns.plain(self.roles["score"]) == columns.plain(self.options.scorer)
        # `points` or `grade` could describe the task, and `status` whether the trial ran.
        is_sure = is_chosen or "score" in score or score == "reward"
        if result == "result" and not is_chosen:
            unused = "" if has_verdicts and is_numeric and is_sure else "score"
        elif not is_sure and result != "status":
            unused = "score" if has_verdicts else "result"
        else:
            has_mark = self.options.pass_mark or "pass_mark" in self.roles
            decides = has_mark or all(map(is_verdict, self.values("score")))
            unused = "result" if decides or not has_verdicts or result == "status" else ""
        if unused:
            heading = self.roles.pop(unused)
            if unused == "result":
                self.reading.ignored.append(heading)
                self.headings.remove(heading)

    def leave_out_unreadable(self) -> None:
        has_scores = "score" in self.roles or not all(map(is_verdict, self.values("result")))
        if not (has_scores or self.options.max_score):
            self.roles.pop("maximum", None)
        for role in (*_FIGURES, "maximum"):
            if (heading := self.roles.get(role, "")) in ("", *_STRICT):
                continue
            for row in self.rows:
                try:
                    self.maximum(row) if role == "maximum" else self.figure(row, role)
                except ValueError as error:
                    cause = f"The column {heading} was not read. {error}"
                    self.reading.warnings.append(self.problem(cause, row.line))
                    del self.roles[role]
                    break

    def choose_item(self) -> None:
        """Of two columns that could name the task, one may count rows, repeats or a set's tasks."""
        first = self.roles["item"]
        if columns.known_as(first) in ("item", "task_id") or self.is_ade:
            return
        entry = self.cell(self.rows[0], "entry")
        own = [row.cells for row in self.rows if self.cell(row, "entry") == entry]
        for other in (h for h in self.headings if h != first and columns.meaning(h) == "item"):
            names = {columns.known_as(heading): heading for heading in (first, other)}
            pairs = {(cells[first], cells[other]) for cells in own}
            are_crossed = all(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True))
            outer = names.get("task") or names.get("task_name")
            if are_crossed and outer and "sample" not in names:
                inner = other if outer == first else first
                self.roles |= {"task_set": outer, "item": inner}
                cause = (
                    f"Each pair of {outer} and {inner} was read as one task. If {inner} counts "
                    "the repeats of a task, head it run."
                )
                self.reading.warnings.append(Problem(cause, self.name))
                return
            counts_repeats = are_crossed and columns.could_name_runs(first)
            counts_rows = len(own) < len(self.rows) == len(self.values("item"))
            if counts_repeats or (counts_rows and names.get("id") == first):
                self.roles["item"] = other
                self.headings = [h for h in self.headings if counts_repeats or h != first]
                return

    def find_task_set(self) -> None:
        """A column such as `dataset` is part of a task's name if ids repeat across its values."""
        item, count = self.roles["item"], len(self.values("item"))
        for heading in filter(columns.could_name_task_sets, self.headings):
            pairs = {(row.cells[item], row.cells[heading].casefold()) for row in self.rows}
            # Under 1.0.0's headings, it is a tag unless a run needs it to tell its tasks apart.
            is_tag = item == "item" and len(self.trials(item)) == len(self.trials(item, heading))
            if len({pair for pair in pairs if pair[1]}) > count and not is_tag:
                self.roles.setdefault("task_set", heading)

    def trials(self, *headings: str) -> set[tuple[str, ...]]:
        keys = [*(self.roles[role] for role in ("entry", "run") if role in self.roles), *headings]
        return {tuple(row.cells[key] for key in keys) for row in self.rows}

    def check_descriptions(self) -> None:
        """A `model_name` that changes from task to task, as dbt's does, is not the entry's."""
        for role in DESCRIBING:
            if self.is_ade or self.roles.get(role, role) in (role, self.roles.get("entry")):
                continue
            tasks: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
            for row in self.rows:
                if value := self.cell(row, role):
                    tasks[self.cell(row, "entry")][value].add(self.cell(row, "item"))
            if any(set().union(*own.values()) not in own.values() for own in tasks.values()):
                del self.roles[role]

    def find_runs(self) -> list[str]:
        if "run" in self.roles:
            return ["run"]
        by_entry = defaultdict(list)
        for row in self.rows:
            by_entry[self.cell(row, "entry")].append(row)
        return [
            heading
            for heading in filter(columns.could_name_runs, self.headings)
            if heading not in self.roles.values()
            and all(self.names_runs(heading, own) for own in by_entry.values())
        ]

    def names_runs(self, heading: str, rows: list[Row]) -> bool:
        """`attempt` might count the tries that a task took, and `trial_id` differ in each row."""
        trials = [(_run_name(row.cells[heading]), self.cell(row, "item")) for row in rows]
        repeats = Counter(item for _, item in trials)
        if len(set(repeats.values())) == 1:
            return are_whole_runs(trials, len(repeats))
        return len({run for run, _ in trials}) <= max(repeats.values())

    def read(self, entry: str) -> Reading:
        problems = []
        for row in self.rows:
            try:
                attempt = self.attempt(row, entry)
            except ValueError as error:
                problems.append(self.problem(str(error), row.line))
            else:
                self.reading.attempts.append(
                    ade_bench.as_it_counts(attempt) if self.is_ade else attempt
                )
        if problems:
            raise InputError(problems)
        doubts = doubts_about(self.reading.attempts, self.roles, self.run_columns, self.options)
        self.reading.warnings += [Problem(cause, self.name) for cause in doubts if not self.is_ade]
        named = [*self.roles.items(), *(("run", heading) for heading in self.run_columns)]
        self.reading.used = [
            f"{heading} as the {_ROLE_WORDS.get(role, role).replace('_', ' ')}"
            for role, heading in named
            if heading != role and not self.is_ade
        ]
        return self.reading

    def attempt(self, row: Row, entry: str) -> Attempt:
        cells, name = row.cells, " ".join(self.cell(row, "entry").split())
        if "entry" in self.roles and not (name or self.options.entry):
            raise ValueError(f"The {self.roles['entry']} is blank. Fill it in on every row.")
        figures: dict[str, Any] = {role: self.figure(row, role) for role in _FIGURES}
        total = figures.pop("total_cost")
        if "cost" not in self.roles and total is not None:
            figures["cost"] = round(total - (figures["warehouse_cost"] or 0), 8)
            if figures["cost"] < 0:
                raise ValueError("The warehouse cost is more than the total cost. Correct one.")
        tags = {heading: cells[heading] for heading in self.tag_columns}
        tags |= _listed_tags(self.cell(row, "tags"))
        result = self.result(row)
        is_error = result.get("is_error", False)
        return Attempt(
            self.name,
            row.line,
            entry=(name or entry, "", ""),
            run=", ".join(_run_name(cells[heading]) for heading in self.run_columns),
            item=item_name(self.cell(row, "item")),
            tags={key: value for key, value in tags.items() if value},
            about_entry={key: value for key in _ABOUT_ENTRY if (value := self.cell(row, key))},
            place="" if self.unit == "line" else f"{self.unit} {row.line}",
            batch="" if self.cell(row, "run") and not self.is_ade else self.name,
            has_name=bool(name),
            task_set=self.cell(row, "task_set"),
            columns=cells,
            pass_mark=self.notation.with_points(self.cell(row, "pass_mark")),
            reason=short_reason(self.cell(row, "reason") or self.cell(row, "result") * is_error),
            **result,
            **figures,
        )

    def cell(self, row: Row, role: str) -> str:
        return row.cells[self.roles[role]] if role in self.roles else ""

    def result(self, row: Row) -> Result:
        found = [
            parse_result(self.notation.with_points(self.cell(row, role)), p_means=self.p_means)
            for role in ("result", "score")
            if role in self.roles
        ]
        result = found[-1]
        if len(found) == 2:
            verdict = found[0]
            result["passed"] = bool(verdict["score"]) if "score" in verdict else verdict["passed"]
            result["is_error"] = verdict.get("is_error", False)
        if "score" in result and "maximum" not in result:
            result |= self.maximum(row)
        return result

    def maximum(self, row: Row) -> Result:
        if is_blank(text := self.cell(row, "maximum")):
            return {}
        complaint = "is not a maximum score. Write a number"
        maximum, _ = parse_number(self.notation.with_points(text), complaint)
        return {"maximum": maximum, "is_maximum_in_column": True}

    def figure(self, row: Row, role: str) -> float | None:
        if is_blank(text := self.cell(row, role)):
            return None
        return _FIGURES[role](text if role == "tokens" else self.notation.with_points(text))


def _run_name(text: str) -> str:
    """`01`, `1.0` and `Run 1` are all run 1."""
    number = re.fullmatch(r"(?:run[ _#-]*)?0*(\d+?)(?:[.,]0+)?", text[:60], re.IGNORECASE)
    return number[1] if number else text


def _listed_tags(text: str) -> dict[str, str]:
    """`area=sales; level=hard` gives two tags; words with no name go under `tags`."""
    tags, unnamed = {}, []
    for part in filter(None, map(str.strip, re.split("[;,|]", text))):
        if pair := re.fullmatch(r"([^=:]+?)\s*[=:]\s*(.*)", part):
            tags[pair[1].lower()] = pair[2]
        else:
            unnamed.append(part)
    return {"tags": ", ".join(sorted(unnamed))} | tags
