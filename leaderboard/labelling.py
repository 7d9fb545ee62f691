"""Collecting ratings (`Label` rows): from a random sample rated here, or from a table."""

import random
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from judging import audit, benchmarks, claimsets
from judging.calibration import Cell, is_copy, raters_of
from judging.core.errors import Conflict, InputError, Problem
from judging.core.formats.labelfiles import MAX_RATER_LENGTH, LabelRow, SampledRow, read_labels
from judging.core.formats.text import storable
from judging.core.humanize import counted
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Book, Claim, ClaimSet
from judging.models.calibration import Label, Sample, SampledCell
from leaderboard.access import Viewer
from leaderboard.human_recall import figures, sampling
from leaderboard.human_recall.from_tables import Adopted, adopt_designs
from leaderboard.models import Entry, Run


@dataclass(frozen=True)
class ImportedLabels:
    # One for each rated row that counts, whether or not it was stored before.
    labels: list[Label]
    new: int
    changed: int
    blank: int
    # How many rows were left out because they had been withdrawn.
    withdrawn: int = 0
    # The raters that were left out, each with the rater whose ratings they repeat.
    copies: dict[str, str] = field(default_factory=dict)
    designs: Adopted = field(default_factory=Adopted)
    understood: str = ""

    def __str__(self) -> str:
        counts = {
            "new": self.new,
            "changed": self.changed,
            "already here": len(self.labels) - self.new - self.changed,
        }
        told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        said = [f"Ratings read: {told}." if told else "No rating was imported."]
        if self.blank:
            said.append(f"Rows left without a verdict: {self.blank:,}.")
        if self.withdrawn:
            said.append(f"Left out {counted(self.withdrawn, 'rating')} that had been withdrawn.")
        said += [
            f"Warning: the ratings of {copy} repeat those of {original}, so they were left out. "
            "One person's ratings under two names would publish a false agreement between raters."
            for copy, original in self.copies.items()
        ]
        return " ".join([self.understood, *said, str(self.designs)]).strip()


def readable_books(benchmark: Benchmark) -> QuerySet[Book]:
    """The books that a rater can be given."""
    return Book.objects.servable().filter(benchmark=benchmark, run__entry__state__in=Entry.LIVE)


@transaction.atomic
def draw_sample(benchmark: Benchmark, by: Viewer, *, size: int, seed: int) -> Sample:
    """A sample to measure judges. Every cell is as likely as any other.

    The same seed and books give the same sample.
    """
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    claim_set = claimsets.require_current(benchmark)
    claims = claim_set.claims
    books = [pk for _, pk in sorted(readable_books(benchmark).values_list("label", "pk"))]
    cells = len(books) * len(claims)
    if not cells:
        raise Conflict("There are no books to sample yet.")
    if size > cells:
        raise InputError(f"There are only {cells:,} cells to sample.", place="size")
    source = random.Random(seed)
    drawn = [divmod(at, len(claims)) for at in source.sample(range(cells), size)]
    sample = Sample.objects.create(claim_set=claim_set, seed=seed, drawn_from=cells)
    sampling.add_cells(sample, [(books[book], claims[claim].pk) for book, claim in drawn], source)
    audit.record("sample.drawn", sample, benchmark=benchmark, actor=by.user, size=size, seed=seed)
    return sample


def cells_for(viewer: Viewer, benchmark: Benchmark) -> QuerySet[SampledCell]:
    """The sampled cells that this rater can rate. `is_labelled` marks the ones they have rated."""
    own = Label.objects.counted().made_by(viewer.user)
    own = own.filter(book=OuterRef("book"), claim=OuterRef("claim"))
    cells = SampledCell.objects.filter(book__in=readable_books(benchmark), sample__withdrawal=None)
    # A hand-picked cell needs a second person, who has not seen its votes.
    has_seen = Exists(own.filter(is_hand_picked=False)) | Q(sample__picked_by=viewer.user)
    cells = cells.exclude(has_seen, sample__is_hand_picked=True)
    alike = own.filter(is_hand_picked=OuterRef("sample__is_hand_picked"))
    return cells.annotate(is_labelled=Exists(alike))


@transaction.atomic
def add_label(cell: SampledCell, by: Viewer, value: Outcome, note: str = "") -> Label:
    benchmark = cell.claim.benchmark
    by.require_reviewer(benchmark)
    benchmarks.lock(benchmark)
    if Sample.objects.get(pk=cell.sample_id).is_withdrawn:
        raise Conflict("This sample has been withdrawn, so your rating was not saved.")
    label = Label.objects.create(
        book_id=cell.book_id,
        claim_id=cell.claim_id,
        user_id=by.user.pk if by.user else None,
        value=value,
        note=storable(note).strip(),
        is_hand_picked=cell.sample.is_hand_picked,
    )
    figures.after_ratings(benchmark, cell.book_id)
    benchmarks.touch(benchmark)
    # Neither the value nor the book is logged: other raters read the log.
    audit.record(
        "sample.labelled", cell.sample, benchmark=benchmark, actor=by.user, cell=cell.position
    )
    return label


@transaction.atomic
def import_labels(
    claim_set: ClaimSet,
    by: Viewer,
    data: bytes,
    name: str,
    *,
    rater: str = "",
    restore_withdrawn: bool = False,
    allow_copies: bool = False,
    lines: Container[int] | None = None,
    from_repository: bool = False,
) -> ImportedLabels:
    """Safe to repeat; one bad row refuses all. `rater` is used for rows without a rater.

    Withdrawn ratings, and a rater who repeats another, are left out unless they are asked for.
    With `lines`, only the ratings on those lines are taken.
    """
    benchmark = claim_set.benchmark
    by.require_maintainer(benchmark)
    if len(rater := storable(rater).strip()) > MAX_RATER_LENGTH:
        cause = f"The rater's name is longer than {MAX_RATER_LENGTH} characters."
        raise InputError(cause, place="rater")
    file = read_labels(data, name)
    benchmarks.lock(benchmark)
    rows = [row for row in file.labels if lines is None or row.line in lines]
    placer = Placer(claim_set, by)
    read = placer.place(rows, name, rater)
    all_labels = Label.objects.filter(claim__benchmark=benchmark).defer("note").order_by("pk")
    standing = list(all_labels.counted().prefetch_related("user"))
    stored = {_key(label): label for label in standing if label.user_id is None}
    fresh = {k: v for k, v in read.items() if k not in stored or stored[k].value != v.value}
    gone = all_labels.filter(user=None, withdrawals__isnull=False)
    withdrawn = {_key(w) for w in gone if _key(w) in fresh and fresh[_key(w)].value == w.value}
    if restore_withdrawn:
        withdrawn = set()
    read = {key: label for key, label in read.items() if key not in withdrawn}
    adding = {label.rater for key, label in fresh.items() if key not in withdrawn}
    copies = {} if allow_copies else _copies(list(read.values()), adding, standing)
    read = {key: label for key, label in read.items() if label.rater not in copies}

    added = {key: label for key, label in read.items() if key in fresh}
    changed = len(added.keys() & stored.keys())
    stored |= {_key(label): label for label in Label.objects.bulk_create(added.values())}
    labels = [stored[key] for key in read]
    counts: dict[str, Any] = {"new": len(added) - changed, "changed": changed}
    if added:
        benchmark.label_imports.create(
            file_name=storable(PurePath(name).name), from_repository=from_repository
        ).labels.set(labels)
    sampled = [row for row in placer.sampled(file.sampled, rater) if row[1].rater not in copies]
    designs = adopt_designs(claim_set, sampled)
    if added or designs.new:
        figures.after_ratings(benchmark)
        benchmarks.touch(benchmark)
        audit.record("labels.imported", benchmark, benchmark=benchmark, actor=by.user, **counts)
    named = {Label(rater=copy).rater_name: original for copy, original in copies.items()}
    # The import of a repository has said this already.
    counts["understood"] = "" if from_repository else file.summary
    return ImportedLabels(
        labels, blank=file.blank, withdrawn=len(withdrawn), copies=named, designs=designs, **counts
    )


_Key = tuple[int, int, str]


def _key(label: Label) -> _Key:
    return label.book_id, label.claim_id, label.rater


def _copies(read: list[Label], adding: set[str], standing: list[Label]) -> dict[str, str]:
    """Those of the raters in `adding` who repeat a stored rater, or an earlier one in the file."""
    in_file: dict[str, dict[Cell, str]] = defaultdict(dict)
    for label in read:
        in_file[label.rater][label.book_id, label.claim_id] = label.value
    others = [(r.first_label, r.labels) for r in raters_of(standing) if r.first_label]
    copies = {}
    for rater, cells in in_file.items():
        for other, theirs in others if rater in adding else []:
            if (other.user_id or other.rater != rater) and is_copy(cells, theirs):
                copies[rater] = other.rater_name
                break
        else:
            others.append((Label(rater=rater), cells))
    return copies


class Placer:
    """Finds the cell that a row means. Case is ignored, unless two names differ only in case."""

    def __init__(self, claim_set: ClaimSet, by: Viewer) -> None:
        benchmark = claim_set.benchmark
        runs = Run.objects.filter(entry__benchmark=benchmark)
        if not by.is_operator:  # a blind submission's slug names its system
            runs = runs.filter(entry__unsealed_at__isnull=False)
        entries: dict[str, dict[int, int]] = {}
        for slug, number, book_id in runs.values_list("entry__slug", "number", "book_id"):
            entries.setdefault(slug, {})[number] = book_id
        self._entries = {slug.casefold(): books for slug, books in entries.items()} | entries
        # A retired claim can still be named; its ratings count for the versions that list it.
        released = Claim.objects.filter(
            benchmark=benchmark, listings__claim_set__released_at__isnull=False
        )
        listed = [*released.order_by("pk").only("code"), *claim_set.claims]
        claims = {claim.code: claim.pk for claim in listed}
        self._claims = {code.casefold(): pk for code, pk in claims.items()} | claims

    def place(self, rows: list[LabelRow], name: str, rater: str) -> dict[_Key, Label]:
        labels: dict[_Key, Label] = {}
        problems: list[Problem] = []
        for row in rows:
            try:
                label = self._label(row, rater)
                if labels.setdefault(_key(label), label).value != label.value:
                    raise LookupError("An earlier line gives this cell a different rating.")
            except LookupError as error:
                problems.append(Problem(str(error), name, f"line {row.line}"))
        if problems:
            raise InputError(problems)
        return labels

    def sampled(self, rows: list[SampledRow], rater: str) -> list[tuple[Cell, SampledRow]]:
        """Without rows that name no cell here. `place` reports those that have a rating."""
        placed = []
        for row in rows:
            with suppress(LookupError):
                cell = self.cell(row.entry, row.run, row.claim)
                placed.append((cell, replace(row, rater=row.rater or rater)))
        return placed

    def cell(self, entry: str, run: int, claim: str) -> Cell:
        books = self._entries.get(entry) or self._entries.get(entry.casefold())
        claim_id = self._claims.get(claim) or self._claims.get(claim.casefold())
        if books is None:
            raise LookupError(f"This benchmark has no entry {entry[:80]!r}.")
        if run not in books:
            raise LookupError(f"The entry {entry!r} has no run {run}.")
        if claim_id is None:
            raise LookupError(f"This benchmark has no claim {claim[:80]!r}.")
        return books[run], claim_id

    def _label(self, row: LabelRow, rater: str) -> Label:
        book_id, claim_id = self.cell(row.entry, row.run, row.claim)
        return Label(
            book_id=book_id,
            claim_id=claim_id,
            rater=row.rater or rater,
            value=row.outcome,
            note=row.note,
        )
