"""Recomputing every published figure of a checkout or an export from its votes and rulings."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from judging.core.digests import digest_bytes
from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.claimsource import sources_digest
from judging.core.replies import rates_evidence
from leaderboard.core.export_format.additions import (
    BOARD,
    MANIFEST,
    PROVENANCE,
    BoardRows,
    Manifest,
    Provenance,
    read_manifest,
)
from leaderboard.core.export_format.checkout import Checkout
from leaderboard.core.export_format.definition import Definition
from leaderboard.core.export_format.entries import EntryFolder, Judging
from leaderboard.core.export_format.folders import Folder, open_folder
from leaderboard.core.export_format.human_recall import check_human_recall
from leaderboard.core.export_format.integrity import check_hashes, check_labels, check_provenance
from leaderboard.core.export_format.ledger_check import (
    Evidence,
    LedgerCheck,
    LedgerFindings,
    without_ledger,
)
from leaderboard.core.export_format.ledger_reading import read_ledger
from leaderboard.core.export_format.precision import check_precision, read_precision
from leaderboard.core.export_format.records import RecordedJudge, pass_recall
from leaderboard.core.export_format.registrations import RecordedRegistration
from leaderboard.core.export_format.results import Results
from leaderboard.core.stats import ranks
from leaderboard.core.stats.measures import Tallies
from leaderboard.core.stats.scoring import Tally
from leaderboard.core.stats.small_samples import Method
from leaderboard.core.uploads.metadata import read_metadata

_ABSENT = object()
EntryCheck = Callable[[EntryFolder], None]
BoardRow = tuple[Tally, dict[str, Any]]


@dataclass
class Findings:
    faults: list[Problem] = field(default_factory=list)  # files that could not be read
    differences: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    slugs: list[str] = field(default_factory=list)  # of the entries that can be scored
    records: int = 0
    verified_files: int = 0
    hashes: int = 0
    manifest_sha256: str = ""
    # Its warnings and differences are also among those above.
    ledger: LedgerFindings = field(default_factory=LedgerFindings)


def verify(path: Path, evidence: Evidence | None = None) -> Findings:
    evidence = evidence or Evidence()
    if path.suffix.lower() == ".json" and path.is_file():
        cause = "Give a whole export, as a folder, .zip or .tar.gz. A receipt goes after --receipt."
        raise InputError(cause, file=str(path))
    with open_folder(path) as folder:
        unreadable: list[Problem] = []
        ledger = None
        with collecting(unreadable):
            ledger = read_ledger(folder)
        check = LedgerCheck(folder, ledger, evidence) if ledger else None
        findings = _check_files(folder, check.take if check else None)
        findings.faults += [fault for fault in unreadable if fault not in findings.faults]
        with collecting(findings.faults):
            if check:
                findings.ledger = check.finish(saw_all=not findings.faults)
            elif not unreadable:
                findings.ledger = without_ledger(evidence)
        findings.warnings += findings.ledger.warnings
        findings.differences += findings.ledger.differences
        return findings


def _check_files(folder: Folder, also: EntryCheck | None) -> Findings:
    findings, manifest = Findings(), None
    with collecting(findings.faults):
        manifest = read_manifest(folder.read(MANIFEST)) if folder.has(MANIFEST) else None
        if not (manifest and manifest.figures_only):
            return examine(Checkout(folder), also)
        _check_figures_only(folder, findings, also)
    # After a read error, the hashes still show whether the unreadable file was altered.
    if manifest:
        _check_manifest(folder, manifest, findings)
    return findings


def examine(checkout: Checkout, also: EntryCheck | None = None) -> Findings:
    """Read everything once, and compare what is published with what the votes give."""
    examiner = _Examiner(checkout)
    findings, precision = examiner.findings, None
    with collecting(findings.faults):
        precision = read_precision(checkout.folder)
    for entry in checkout.entries(findings.faults):
        examiner.take(entry)
        if precision:
            with collecting(findings.faults):
                found = check_precision(checkout.folder, precision, entry, findings.warnings)
                findings.differences += found
        if also:
            also(entry)
    with collecting(findings.faults):
        findings.differences += check_human_recall(checkout)
    if manifest := checkout.manifest:
        _check_manifest(checkout.folder, manifest, findings)
        if manifest.claim_set.digest != checkout.definition.digest:
            cause = "The claims do not match the digest that was published for their version."
            findings.differences.append(Problem(cause, MANIFEST, "claim_set.digest"))
        elif manifest.claim_set.source_digest not in (
            "",
            sources_digest(checkout.definition.claims),
        ):
            cause = "The claims' other keys, order or types do not match their published digest."
            findings.differences.append(Problem(cause, MANIFEST, "claim_set.source_digest"))
        if not findings.faults:
            with collecting(findings.faults):
                findings.differences += examiner.check_board()
                findings.differences += examiner.check_predictions()
    elif examiner.saw_provenance:
        findings.differences.append(Problem("This file is missing from the export.", MANIFEST))
    return findings


def _check_manifest(folder: Folder, manifest: Manifest, findings: Findings) -> None:
    findings.hashes = len(manifest.files)
    findings.manifest_sha256 = digest_bytes(folder.read(MANIFEST))
    findings.differences += check_hashes(folder, manifest)


def _check_figures_only(folder: Folder, findings: Findings, also: EntryCheck | None) -> None:
    findings.warnings.append(
        "The benchmark is sealed and this export has no votes: only hashes and labels are checked."
    )
    for slug in folder.subfolders("submissions"):
        path = f"submissions/{slug}/{PROVENANCE}"
        entry = EntryFolder(slug, provenance=(provenance := folder.parse(Provenance, path)))
        findings.differences += check_labels(provenance, path)
        findings.slugs.append(slug)
        if also:
            path = entry.metadata_path = f"{entry.path}/metadata.yaml"
            entry.metadata = read_metadata(folder.read(path), path)[0]
            also(entry)
    for slug in sorted(folder.parse(BoardRows, BOARD).rows.keys() ^ set(findings.slugs)):
        findings.differences.append(Problem("This entry lacks its row or its folder.", BOARD, slug))
    if any(folder.files("claims")):
        cause = "The manifest says that this export has only figures, but it contains claims."
        findings.differences.append(Problem(cause, MANIFEST, "figures_only"))


class _Examiner:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.findings = Findings()
        self.saw_provenance = False
        self.judges: dict[str, tuple[RecordedJudge, str]] = {}
        # For the board of an export: each entry's counts and figures under its judge.
        self.rows: dict[str, BoardRow] = {}
        self.tallies: dict[str, Tallies] = {}
        self.registrations: dict[str, RecordedRegistration] = {}

    def take(self, entry: EntryFolder) -> None:
        findings = self.findings
        findings.warnings += entry.warnings
        cause = "No judge record has this file's suffix, so its figures cannot be checked."
        findings.differences += [Problem(cause, path) for path in entry.unpaired]
        if not entry.can_be_scored:
            findings.warnings.append(
                f"{entry.path}: Skipped: it has no judge record and lacks books."
            )
            return
        findings.slugs.append(entry.slug)
        self.saw_provenance |= entry.provenance is not None
        if entry.provenance and entry.provenance.registration:
            self.registrations[entry.slug] = entry.provenance.registration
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
                f"{path} also names the judge {judge.name}, but with another model or prompt, or "
                "another rule for stopping. "
                "A board has only one judge, so give each record its own judge.name."
            )
            self.findings.faults.append(Problem(cause, judging.path))

    def check_judging(self, slug: str, judging: Judging) -> Iterator[Problem]:
        results, definition = judging.results, self.checkout.definition
        figures = results.verified_entry(definition)
        yield from _check_passes(judging)
        if file := judging.entry_file:
            for key in (key for key in figures if key in file.content):
                yield from _compare(file.content[key], figures[key], file.path, key)
        if file := judging.verdicts_file:
            verdicts = results.verified_verdicts()
            for code in sorted(verdicts.keys() | file.content.keys()):
                published, computed = file.content.get(code, _ABSENT), verdicts.get(code, _ABSENT)
                if isinstance(published, list) and code in verdicts:  # the older shape
                    computed = list(verdicts[code].values())
                yield from _compare(published, computed, file.path, f"claim {code}")
        manifest = self.checkout.manifest
        if manifest and manifest.judge == results.record.judge.name:
            for kind, file in (("entry", judging.entry_file), ("verdicts", judging.verdicts_file)):
                if file is None:
                    yield Problem(f"This record's verified_{kind} file is missing.", judging.path)
            self.rows[slug] = board_row(results, definition)
            self.tallies[slug] = results.measures(definition).tallies

    def check_predictions(self) -> Iterator[Problem]:
        for slug, said in self.registrations.items():
            rival = self.tallies.get(said.better_than or "")
            computed = said.checked(self.tallies.get(slug, {}), rival)
            was, now = ({c.kind: asdict(c) for c in each} for each in (said.checks, computed))
            path = f"submissions/{slug}/{PROVENANCE}"
            yield from _compare(was, now, path, "registration")

    def check_board(self) -> Iterator[Problem]:
        published = self.checkout.folder.parse(BoardRows, BOARD).rows
        computed = ranked(self.rows, self.checkout.definition.method)
        for slug in computed.keys() & published.keys():
            # Exports from 1.0.0 have 0 where the judge does not look for contradictions.
            if published[slug].get("contradictions") == 0:
                computed[slug]["contradictions"] = computed[slug]["contradictions"] or 0
        return _compare(published, computed, BOARD)


def board_row(results: Results, definition: Definition) -> BoardRow:
    figures = results.verified_entry(definition)
    keys = ("runs_sorted", "mean_recall", "ci95", "mean_score", "mean_score_ci95")
    row = {key: figures[key] for key in keys if key in figures}
    row["pass_all"] = figures[f"pass{len(results.record.books)}"]
    row["pass_any"] = figures["any_run"]
    row |= results.row_counts() | results.reply_figures(definition) | results.carried
    if definition.is_tasks or not rates_evidence(results.record.judge.name):
        row["contradictions"] = row["contradictions"] or None  # nothing looked for them
    return results.measures(definition).ranked, row


def ranked(
    rows: dict[str, BoardRow], method: Method = Method.SMALL_SAMPLES
) -> dict[str, dict[str, Any]]:
    """The rows of `board.json`."""
    standings = ranks.standings([tally for tally, _ in rows.values()], method)
    return {
        slug: {"rank": at.rank, "rank_range": list(at.rank_range(len(standings))), **row}
        for (slug, (_, row)), at in zip(rows.items(), standings, strict=True)
    }


def _check_passes(judging: Judging) -> Iterator[Problem]:
    for book, passes in judging.results.record.books.items():
        for number, recorded in passes.items():
            place = f"{book}, pass{number}"
            given, recall = recorded.claim_recall, pass_recall(recorded, len(judging.results.codes))
            if given is not None and not recall - 1e-4 < given < recall + 1e-4:
                yield _difference(given, recall, judging.path, f"{place}, claim_recall")
            for code, reply in sorted(recorded.replies.items()):
                if reply.verdict != (vote := recorded.votes[code]):
                    cause = f"The vote is {vote}, but the judge's reply says {reply.verdict}."
                    yield Problem(cause, judging.path, f"{place}, claim {code}")


def _compare(published: Any, computed: Any, file: str, place: str = "") -> Iterator[Problem]:
    if published == computed:
        return
    if isinstance(published, dict) and isinstance(computed, dict):
        for key in published | computed:
            was, now = published.get(key, _ABSENT), computed.get(key, _ABSENT)
            yield from _compare(was, now, file, f"{place}, {key}" if place else key)
    else:
        yield _difference(published, computed, file, place)


def _difference(published: object, computed: object, file: str, place: str) -> Problem:
    was, gives = ("nothing" if x is _ABSENT else json.dumps(x)[:200] for x in (published, computed))
    return Problem(f"The file says {was}, but the votes give {gives}.", file, place)
