"""A row as a claim. What its cells leave alone stays exactly as in the claim that it replaces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from judging.core.claims import ClaimSpec, TaggedClaim
from judging.core.errors import Problem
from judging.core.formats.claimfiles import MAX_ID_LENGTH, is_id, source_after_edit
from judging.core.formats.claimsheets.columns import Column, Role
from judging.core.formats.claimsheets.ids import Known, ids_for
from judging.core.formats.claimsheets.wording import BULLET, ends_sentence, plain
from judging.core.formats.claimtags import extras_with_tags, spelled_alike
from judging.core.humanize import listed

LISTS = {Role.POINTS: "points", Role.FORBIDDEN: "forbidden", Role.TRAPS: "traps"}
_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|FORMULA NOT CALCULATED)")
_NEW = TaggedClaim(ClaimSpec(""))


@dataclass
class Row:
    number: int
    cells: list[str]
    claim: TaggedClaim | None = None
    left_out: str = ""  # why
    can_keep: bool = False  # it only looks like no claim
    is_faulty: bool = False

    def under(self, column: Column) -> str:
        return self.cells[column.index] if column.index < len(self.cells) else ""

    def cell(self, columns: Sequence[Column], role: Role) -> str:
        return "\n".join(filter(None, (self.under(each) for each in columns if each.role is role)))

    @property
    def preview(self) -> str:
        return " · ".join(filter(None, self.cells))


def make_claims(
    rows: list[Row], columns: list[Column], known: Known | None, notes: list[str]
) -> list[Problem]:
    """Give each row its claim, or a reason why it is left out."""
    problems: list[Problem] = []
    earlier = known.claims if known else ()
    by_code = {claim.spec.code: claim for claim in earlier}
    used = list(_without_repeats(rows, columns, problems))
    typed = [(row.cell(columns, Role.ID), _text(row, columns)) for row in used]
    codes = ids_for(typed, known, notes)
    first_with: dict[str, int] = {}
    tag_names = _tag_names(columns, earlier)
    same_points = []
    for row, code in zip(used, codes, strict=True):
        before = by_code.get(code, _NEW)
        causes = list(_errors(row, columns, before))
        if not is_id(code):
            causes.append(
                f"The id {code[:40]!r} may have only letters, digits, '-', '_' and '.', and up to "
                f"{MAX_ID_LENGTH} of them. Correct it, or do not use this column as the id."
            )
        elif first_with.setdefault(code, row.number) != row.number:
            causes.append(
                f"Row {first_with[code]} has the id {code!r} too. For a new claim, leave it empty."
            )
        problems += [Problem(cause, place=f"row {row.number}") for cause in causes]
        if not causes:
            row.claim = _claim(row, code, columns, tag_names, before)
            spec = row.claim.spec
            if spec.text != before.spec.text and spec.points == before.spec.points != (spec.text,):
                same_points.append(code)
    if same_points:
        notes.append(
            f"The text has changed, but not what a book must include: {listed(same_points)}. "
            "Check that the two still agree."
        )
    made = [(row, row.claim) for row in used if row.claim]
    for (row, claim), tags in zip(made, spelled_alike([c.tags for _, c in made]), strict=True):
        before = by_code.get(claim.spec.code, _NEW)
        if claim.tags != before.tags:
            row.claim = replace(claim, tags=tags, extras=extras_with_tags(before, tags))
    return problems


def _text(row: Row, columns: list[Column]) -> str:
    text, question = row.cell(columns, Role.TEXT), row.cell(columns, Role.QUESTION)
    if question and not (ends_sentence(question) or question.endswith(":")):
        question += ":"
    return f"{question} {text}".strip()


def _without_repeats(
    rows: list[Row], columns: list[Column], problems: list[Problem]
) -> Iterator[Row]:
    """A claim's cell may be merged over several rows, with one of its points on each."""
    firsts: dict[tuple[str, str], Row] = {}
    for row in rows:
        if row.left_out or row.is_faulty:
            continue
        key = row.cell(columns, Role.ID), plain(_text(row, columns)).casefold()
        first = firsts.setdefault(key, row)
        if first is row:
            yield row
            continue
        own = [
            c
            for c in columns
            if row.under(c) not in ("", first.under(c)) and c.role is not Role.UNUSED
        ]
        own = [column for column in own if column.role not in (Role.TEXT, Role.QUESTION)]
        if unlike := [
            column.name for column in own if first.under(column) and column.role not in LISTS
        ]:
            cause = (
                f"Row {first.number} has the same claim, but differs in {listed(unlike)}. "
                "Leave one of them out."
            )
            problems.append(Problem(cause, place=f"row {row.number}"))
            continue
        first.cells = first.cells + [""] * (len(row.cells) - len(first.cells))
        for column in own:
            first.cells[column.index] = f"{first.under(column)}\n{row.under(column)}".strip()
        row.left_out = f"{'joined to' if own else 'the same as'} row {first.number}"


def _errors(row: Row, columns: list[Column], before: TaggedClaim) -> Iterator[str]:
    spec = before.spec
    held = (spec.text, spec.rubric, *spec.points, *spec.must_not_say, *before.tags.values())
    for column in columns:
        cell = row.under(column)
        if column.role is not Role.UNUSED and _ERROR.fullmatch(cell) and cell not in held:
            yield (
                f"The formula under {column.name!r} gives {cell}. "
                "Open the sheet in Excel, correct the cell, and save it again."
            )


def _tag_names(columns: list[Column], earlier: Sequence[TaggedClaim]) -> dict[str, str]:
    """A heading in other capitals is an existing tag, unless the sheet has both."""
    shown = {column.name for column in columns}
    exact = {plain(name): name for name in sorted({n for claim in earlier for n in claim.tags})}
    alike = {key.casefold(): name for key, name in exact.items() if key not in shown}
    return {name: exact.get(name) or alike.get(name.casefold(), name) for name in shown}


def _claim(
    row: Row, code: str, columns: list[Column], tag_names: dict[str, str], before: TaggedClaim
) -> TaggedClaim:
    old, roles = before.spec, {column.role for column in columns}
    parts: dict[str, Any] = {"code": code, "text": _kept(_text(row, columns), old.text)}
    if old.is_own_point:
        parts["points"] = ()
    for role in roles & LISTS.keys():
        parts[LISTS[role]] = _statements(row.cell(columns, role), getattr(old, LISTS[role]))
    if Role.RUBRIC in roles:
        parts["rubric"] = _kept(row.cell(columns, Role.RUBRIC), old.rubric)
    if excerpt := row.cell(columns, Role.EVIDENCE):
        parts["evidence"] = ({"excerpt": excerpt},)
    spec = replace(old, **parts)
    spec = replace(spec, points=spec.points or (spec.text,))
    tags = dict(before.tags)
    for column in (column for column in columns if column.role is Role.TAG):
        name, value = tag_names[column.name], plain(row.under(column))
        if value != plain(tags.get(name, "")):
            tags[name] = value
    tags = {name: value for name, value in tags.items() if value}
    claim = TaggedClaim(spec, tags, before.extras, before.source)
    if before.source and spec != old:
        return replace(claim, source=source_after_edit(before.source, claim))
    return claim


def _kept(typed: str, old: str) -> str:
    return old if plain(typed) == plain(old) else typed


def _statements(cell: str, old: Sequence[str]) -> tuple[str, ...]:
    """One on each line."""
    lines = [plain(line) for line in cell.split("\n") if plain(line)]
    if lines == [plain(each) for each in old]:
        return tuple(old)
    known = {plain(each): each for each in old}
    found = (known.get(line) or _without_bullet(line) for line in lines)
    return tuple(filter(None, found))


def _without_bullet(line: str) -> str:
    bullet = BULLET.match(line)
    return line[bullet.end() :] if bullet else line
