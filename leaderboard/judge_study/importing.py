"""Importing votes that were cast elsewhere, and what they cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from django.db import transaction

from judging import audit, benchmarks
from judging.calibration import Cell, agreed_ratings, raters_of
from judging.core.errors import InputError, Problem
from judging.core.formats.labelfiles import MAX_PROBLEMS
from judging.core.formats.text import storable
from judging.core.humanize import counted, listed
from judging.models import Benchmark, ClaimSet
from judging.models.calibration import Label
from judging.models.study import ImportedConfiguration
from leaderboard import labelling
from leaderboard.access import Viewer
from leaderboard.core.judge_study.costs_file import read_costs
from leaderboard.core.judge_study.votes_file import MOST_CONFIGURATIONS, CellRow, read_votes
from leaderboard.judge_study.contenders import ratings_on
from leaderboard.judge_study.replies import import_replies

File = tuple[bytes, str]  # its contents and its name


@dataclass
class Imported:
    # Those in the votes file.
    configurations: list[ImportedConfiguration] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return " ".join(self.sentences)


@transaction.atomic
def import_files(
    claim_set: ClaimSet,
    by: Viewer,
    *,
    votes: File | None = None,
    costs: File | None = None,
    replies: Iterable[File] | None = None,
) -> Imported:
    """A configuration that is already here is replaced. One bad row refuses all the files."""
    by.require_maintainer(claim_set.benchmark)
    imported = _import_votes(claim_set, by, *votes) if votes else Imported()
    if costs:
        imported.sentences += _import_costs(claim_set.benchmark, by, *costs)
    if replies:
        imported.sentences.append(import_replies(claim_set, by, replies))
    return imported


def _import_votes(claim_set: ClaimSet, by: Viewer, data: bytes, name: str) -> Imported:
    benchmark, file = claim_set.benchmark, read_votes(data, name)
    benchmarks.lock(benchmark)
    cells = _place(file.cells, claim_set, by, name)
    stored = _stored(benchmark)
    if len(stored.keys() | {c.name.lower() for c in file.columns}) > MOST_CONFIGURATIONS:
        cause = f"A study takes at most {MOST_CONFIGURATIONS} configurations. Remove some first."
        raise InputError(cause, file=name)
    imported = Imported()
    for column in file.columns:
        saved = stored.get(column.name.lower()) or ImportedConfiguration(benchmark=benchmark)
        saved.name, saved.file_name = column.name, storable(PurePath(name).name)
        saved.votes = [[*cells[row], row.cell_id, "|".join(v)] for row, v in column.votes.items()]
        if column.cost_a_vote is not None:
            saved.usd_a_vote = column.cost_a_vote
        saved.save()
        imported.configurations.append(saved)
    counts: dict[str, Any] = {"configurations": len(file.columns), "cells": len(cells)}
    audit.record("study.votes_imported", benchmark, benchmark=benchmark, actor=by.user, **counts)

    said = imported.sentences
    read = counted(len(file.columns), "configuration")
    said.append(f"Read the votes of {read} on {counted(len(cells), 'cell')}.")
    if replaced := [column.name for column in file.columns if column.name.lower() in stored]:
        said.append(f"They replace the earlier votes of {listed(replaced, most=3)}.")
    if file.ignored:
        said.append(f"Columns with no votes were ignored: {listed(file.ignored)}.")
    if lines := _with_a_first_rating(cells, benchmark):
        said.append(str(labelling.import_labels(claim_set, by, data, name, lines=lines)))
    said += _against_the_ratings(cells, claim_set)
    return imported


def _stored(benchmark: Benchmark) -> dict[str, ImportedConfiguration]:
    return {each.name.lower(): each for each in benchmark.configurations.defer("votes")}


def _place(rows: list[CellRow], claim_set: ClaimSet, by: Viewer, name: str) -> dict[CellRow, Cell]:
    placer = labelling.Placer(claim_set, by)
    placed: dict[Cell, CellRow] = {}
    problems: dict[str, Problem] = {}
    for row in rows:
        try:
            first = placed.setdefault(placer.cell(row.entry, row.run, row.claim), row)
            if first is not row:
                raise LookupError(f"Line {first.line} is about the same cell. Keep one row.")
        except LookupError as error:
            problems.setdefault(str(error), Problem(str(error), name, f"line {row.line}"))
    if problems:
        raise InputError(list(problems.values())[:MAX_PROBLEMS])
    return {row: cell for cell, row in placed.items()}


def _with_a_first_rating(cells: dict[CellRow, Cell], benchmark: Benchmark) -> set[int]:
    """So a rating that was corrected or withdrawn, or made before an erratum, stays so."""
    ever = Label.objects.filter(claim__benchmark=benchmark).values_list("book", "claim__code")
    rated, codes = set(ever), dict(benchmark.claims.values_list("pk", "code"))
    return {
        row.line
        for row, (book, claim) in cells.items()
        if row.rating and (book, codes[claim]) not in rated
    }


def _against_the_ratings(cells: dict[CellRow, Cell], claim_set: ClaimSet) -> list[str]:
    ratings = agreed_ratings(raters_of(ratings_on(claim_set).defer("note")))
    said = []
    if unrated := sum(cell not in ratings for cell in cells.values()):
        said.append(f"Cells that count only once they have a rating: {unrated:,}.")
    if lines := [
        str(row.line)
        for row, cell in cells.items()
        if row.rating and ratings.get(cell, row.rating) != row.rating
    ]:
        said.append(
            f"Warning: human_verdict differs from the rating stored here in "
            f"{counted(len(lines), 'row')} (line {listed(lines)}). The stored ratings are used. "
            "To change them, import the file as ratings."
        )
    return said


def _import_costs(benchmark: Benchmark, by: Viewer, data: bytes, name: str) -> list[str]:
    costs = read_costs(data, name)
    benchmarks.lock(benchmark)
    stored = _stored(benchmark)
    known = {stored[key.lower()]: cost for key, cost in costs.items() if key.lower() in stored}
    if not known:
        cause = "No row names an imported configuration. Check the names, or import votes first."
        raise InputError(cause, file=name)
    for configuration, cost in known.items():
        configuration.usd_a_vote = cost
        configuration.save(update_fields=["usd_a_vote"])
    audit.record(
        "study.costs_imported", benchmark, benchmark=benchmark, actor=by.user, rows=len(known)
    )
    priced = sum(cost is not None for cost in known.values())
    said = [f"Read the costs of {counted(priced, 'configuration')}."]
    if others := [key[:80] for key in costs if key.lower() not in stored]:
        said.append(f"These have no imported votes, so their rows were ignored: {listed(others)}.")
    return said
