"""Recomputing every published figure of a checkout or an export from its votes and rulings."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judging.core.digests import digest_bytes, mint_label
from judging.core.errors import InputError, Problem
from judging.core.jsonfile import load_json
from leaderboard.core import ranks
from leaderboard.core.layout.additions import (
    BOARD,
    MANIFEST,
    PROVENANCE,
    BoardRows,
    Manifest,
    book_name,
    read_manifest,
)
from leaderboard.core.layout.checkout import Checkout
from leaderboard.core.layout.entries import EntryFolder, Judging
from leaderboard.core.layout.folders import Folder, open_folder
from leaderboard.core.layout.records import RecordedJudge, pass_recall
from leaderboard.core.layout.shapes import collecting, parse_shape
from leaderboard.core.scoring import Tally

_ABSENT = object()


@dataclass
class Findings:
    faults: list[Problem] = field(default_factory=list)  # files that could not be read
    differences: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    slugs: list[str] = field(default_factory=list)  # of the entries that can be scored
    records: int = 0
    verified_files: int = 0
    hashes: int = 0


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def verify(path: Path) -> Findings:
    with open_folder(path) as folder:
        try:
            return examine(Checkout(folder))
        except InputError as error:
            findings = Findings(faults=error.problems)
            # The hashes still show whether the unreadable file was altered.
            with collecting([]):
                manifest = read_manifest(folder.read(MANIFEST))
                findings.differences += _check_hashes(folder, manifest)
            return findings


def examine(checkout: Checkout) -> Findings:
    """Read everything once, and compare what is published with what the votes give."""
    examiner = _Examiner(checkout)
    findings = examiner.findings
    for entry in checkout.entries(findings.faults):
        examiner.take(entry)
    if manifest := checkout.manifest:
        findings.hashes = len(manifest.files)
        findings.differences += _check_hashes(checkout.folder, manifest)
        if manifest.claim_set.digest != checkout.definition.digest:
            cause = "The claims do not give the digest that was published for their version."
            findings.differences.append(Problem(cause, MANIFEST, "claim_set.digest"))
        if not findings.faults:
            with collecting(findings.faults):
                findings.differences += examiner.check_board()
    elif examiner.saw_provenance:
        findings.differences.append(Problem("This export has lost its manifest.", MANIFEST))
    return findings


class _Examiner:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.findings = Findings()
        self.saw_provenance = False
        self.judges: dict[str, tuple[RecordedJudge, str]] = {}
        # For the board of an export: each entry's counts and figures under its judge.
        self.rows: dict[str, tuple[Tally, dict[str, Any]]] = {}

    def take(self, entry: EntryFolder) -> None:
        findings = self.findings
        findings.warnings += entry.warnings
        cause = "No judge record has this file's suffix, so no votes bear out its figures."
        findings.differences += [Problem(cause, path) for path in entry.unpaired]
        if not entry.can_be_scored:
            findings.warnings.append(f"{entry.path}: Left out; it has no books and no record.")
            return
        findings.slugs.append(entry.slug)
        self.saw_provenance |= entry.provenance is not None
        if entry.provenance or self.checkout.manifest:
            findings.differences += check_provenance(entry)
        for judging in entry.judgings:
            findings.records += 1
            findings.verified_files += bool(judging.entry_file) + bool(judging.verdicts_file)
            findings.differences += self.check_judging(entry.slug, judging)
            self.check_judge(judging)

    def check_judge(self, judging: Judging) -> None:
        judge = judging.results.record.judge
        first, path = self.judges.setdefault(judge.name, (judge, judging.path))
        if not judge.could_be(first):
            cause = (
                f"{path} also names the judge {judge.name}, but with another model or prompt. "
                "A board never mixes judges: give each its own judge.name."
            )
            self.findings.faults.append(Problem(cause, judging.path))

    def check_judging(self, slug: str, judging: Judging) -> Iterator[Problem]:
        results, definition = judging.results, self.checkout.definition
        figures = results.verified_entry(definition)
        for book, passes in results.record.books.items():
            for number, recorded in passes.items():
                given, recall = recorded.claim_recall, pass_recall(recorded, len(definition.codes))
                if given is not None and not recall - 1e-4 < given < recall + 1e-4:
                    place = f"{book}, pass{number}, claim_recall"
                    yield _difference(given, recall, judging.path, place)
        if file := judging.entry_file:
            shared = {key: figures[key] for key in figures if key in file.content}
            yield from _compare({key: file.content[key] for key in shared}, shared, file.path)
        if file := judging.verdicts_file:
            verdicts = results.verified_verdicts()
            for code in sorted(verdicts.keys() | file.content.keys()):
                published, computed = file.content.get(code, _ABSENT), verdicts.get(code, _ABSENT)
                if isinstance(published, list) and code in verdicts:  # the older shape
                    computed = list(verdicts[code].values())
                yield from _compare(published, computed, file.path, f"claim {code}")
        manifest = self.checkout.manifest
        if manifest and manifest.judge == results.record.judge.name:
            if not (judging.entry_file and judging.verdicts_file):
                yield Problem("An export has both verified files for it.", judging.path)
            row = {key: figures[key] for key in ("runs_sorted", "mean_recall", "ci95")}
            row["pass_all"] = figures[f"pass{len(results.record.books)}"]
            row["pass_any"] = figures["any_run"]
            self.rows[slug] = Tally.of(results.solved), row

    def check_board(self) -> Iterator[Problem]:
        document = load_json(self.checkout.folder.read(BOARD), BOARD)
        published = parse_shape(BoardRows, document, BOARD).rows
        standings = ranks.standings([tally for tally, _ in self.rows.values()])
        computed = {
            slug: {"rank": at.rank, "rank_range": list(at.rank_range(len(standings))), **row}
            for (slug, (_, row)), at in zip(self.rows.items(), standings, strict=True)
        }
        return _compare(published, computed, BOARD)


def _check_hashes(folder: Folder, manifest: Manifest) -> Iterator[Problem]:
    unseen = set(manifest.files)
    for path in folder.files():
        unseen.discard(path)
        if path not in manifest.files:
            if path != MANIFEST:
                yield Problem("The manifest does not list this file.", path)
            continue
        try:
            if digest_bytes(folder.read(path)) != manifest.files[path]:
                yield Problem("Its SHA-256 is not the one in the manifest.", path)
        except InputError as error:
            yield from error.problems
    for path in sorted(unseen):
        yield Problem("The manifest lists this file, but it is missing.", path)


def check_provenance(entry: EntryFolder) -> Iterator[Problem]:
    provenance, path = entry.provenance, f"{entry.path}/{PROVENANCE}"
    if provenance is None or len(provenance.runs) != len(entry.books):
        yield Problem("An export gives a label here for each of the entry's runs.", path)
        return
    for run, (proof, book) in enumerate(zip(provenance.runs, entry.books, strict=True), 1):
        name = f"{book_name(run)}.md"
        if proof.label != mint_label(provenance.nonce, provenance.entry_id, run):
            yield Problem("The nonce and entry id do not give this label.", path, f"run {run}")
        if book and digest_bytes(book.data) != proof.sha256:
            cause = f"It is not the book that was judged as {proof.label}: its SHA-256 differs."
            yield Problem(cause, f"{entry.path}/{name}")
        elif not book and proof.sha256 and name not in provenance.withheld:
            yield Problem("This book is missing, and no reason is given.", f"{entry.path}/{name}")


def _compare(published: Any, computed: Any, file: str, place: str = "") -> Iterator[Problem]:
    if published == computed:
        return
    if isinstance(published, dict) and isinstance(computed, dict):
        for key in published | computed:
            within = f"{place}, {key}" if place else key
            yield from _compare(
                published.get(key, _ABSENT), computed.get(key, _ABSENT), file, within
            )
    else:
        yield _difference(published, computed, file, place)


def _difference(published: object, computed: object, file: str, place: str) -> Problem:
    was, gives = ("nothing" if x is _ABSENT else json.dumps(x)[:200] for x in (published, computed))
    return Problem(f"It says {was}, but the votes give {gives}.", file, place)
