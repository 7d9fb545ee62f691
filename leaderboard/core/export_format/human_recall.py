"""`human_recall.json`: the designs and ratings behind each entry's human-checked recall."""

import json
import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from judging.core.errors import InputError, Problem
from judging.core.formats.jsonfile import dump_json
from leaderboard.core.export_format.additions import book_name
from leaderboard.core.export_format.checkout import Checkout
from leaderboard.core.export_format.packing import File
from leaderboard.core.human_recall.design import (
    Cell,
    Round,
    follows_its_seed,
    members,
    with_chances,
)
from leaderboard.core.human_recall.summary import summarise

HUMAN_RECALL = "human_recall.json"


class CheckedEntry(BaseModel):
    human_recall: dict[str, Any] | None
    rounds: list[Round] = []  # oldest first


class CheckedEntries(BaseModel):
    entries: dict[str, CheckedEntry]


def write_human_recall(rounds: Mapping[str, list[Round]], *, figures_only: bool) -> list[File]:
    """`rounds` is by entry. Raters get numbers in place of their names."""
    if not rounds:
        return []
    entries = {
        slug: CheckedEntry(human_recall=_totals(own), rounds=[] if figures_only else own)
        for slug, own in sorted(_without_names(rounds).items())
    }
    return [(HUMAN_RECALL, dump_json(CheckedEntries(entries=entries).model_dump(mode="json")))]


def _without_names(rounds: Mapping[str, list[Round]]) -> dict[str, list[Round]]:
    """Raters are numbered from the oldest round on, so that a new round changes no number."""
    copies = {
        slug: [each.model_copy(deep=True) for each in rounds[slug]] for slug in sorted(rounds)
    }
    numbers: dict[str, int] = {}
    every = (each for own in copies.values() for each in own)
    for each in sorted(every, key=lambda each: each.design.drawn_at):
        for rating in each.ratings:
            numbers.setdefault(rating.rater, len(numbers) + 1)
        each.ratings.sort(key=lambda rating: (rating.book, rating.claim, numbers[rating.rater]))
        for rating in each.ratings:
            rating.rater = f"rater {numbers[rating.rater]}"
    return copies


def _totals(rounds: list[Round]) -> dict[str, Any] | None:
    summary = summarise(rounds)
    return summary.totals if summary else None


def read_human_recall(checkout: Checkout) -> dict[str, CheckedEntry]:
    """By entry; empty if the file is not there."""
    if not checkout.folder.has(HUMAN_RECALL):
        return {}
    entries = checkout.folder.parse(CheckedEntries, HUMAN_RECALL).entries
    books = [book_name(run + 1) for run in range(checkout.run_count)]
    cells = sorted((book, code) for book in books for code in checkout.definition.codes)
    if problems := [
        Problem(cause, HUMAN_RECALL, f"{slug}, round {number}")
        for slug, entry in entries.items()
        for number, each in enumerate(entry.rounds, 1)
        for cause in _faults(each, entry.rounds[: number - 1], cells)
    ]:
        raise InputError(problems)
    return entries


def _faults(checked: Round, earlier: list[Round], cells: Collection[Cell]) -> Iterator[str]:
    design = checked.design
    groups = members(design.groups).values()
    if not all(groups) or sorted(cell for group in groups for cell in group) != cells:
        yield "The groups must list each of the entry's cells once, and none may be empty."
    drawn = design.drawn
    chances = {(c.book, c.claim): c.chance for c in with_chances(design.groups, drawn)}
    if len(chances) < len(design.cells):
        yield "A drawn cell is listed twice, or is in no group."
    elif not all(math.isclose(c.chance, chances[c.book, c.claim]) for c in design.cells):
        yield "A cell's chance is not the share of its group that was drawn."
    taken = {cell for each in earlier for cell in each.design.drawn}
    if not (design.approximate or follows_its_seed(design, taken)):
        yield "The drawn cells are not those that the seed gives for these groups."
    if any((rating.book, rating.claim) not in drawn for rating in checked.ratings):
        yield "A rating is for a cell that was not drawn."
    if checked.state != "finished" and checked.ratings:
        yield "Only a finished round may have ratings."
    if len({(r.book, r.claim, r.rater) for r in checked.ratings}) < len(checked.ratings):
        yield "A rater has two ratings for one cell."


def check_human_recall(checkout: Checkout) -> Iterator[Problem]:
    """Compare each published figure with what its designs and ratings give."""
    for slug, entry in read_human_recall(checkout).items():
        if entry.human_recall != (computed := _totals(entry.rounds)):
            was, gives = (json.dumps(each)[:200] for each in (entry.human_recall, computed))
            yield Problem(f"The file says {was}, but the ratings give {gives}.", HUMAN_RECALL, slug)
