"""Adding what is new on a benchmark's boards to its repository. Nothing there is rewritten."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from judging.core.errors import InputError
from judging.core.humanize import counted, listed
from judging.models import Benchmark, ClaimSet
from leaderboard import boards
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.checkout import Checkout
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.export_format.folders import open_folder
from leaderboard.core.export_format.human_recall import HUMAN_RECALL
from leaderboard.core.export_format.in_place.changes import changing
from leaderboard.core.export_format.in_place.update import Update, name_clash
from leaderboard.core.export_format.precision import PRECISION
from leaderboard.core.export_format.records import RecordedJudge, name_claims
from leaderboard.exporting.boards import Export
from leaderboard.exporting.changed_since import changes_since
from leaderboard.human_recall.exports import export_rounds
from leaderboard.importing import versions
from leaderboard.importing.entries import find_by_books, is_same_entry
from leaderboard.importing.records import describe_judge
from leaderboard.models import Board, Entry
from leaderboard.precision.exports import export_precision


@dataclass
class Added:
    folders: list[str] = field(default_factory=list)
    records: dict[str, int] = field(default_factory=dict)  # by judge
    updated_files: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def export_into(benchmark: Benchmark, path: Path, judge: str = "", version: str = "") -> Added:
    """All or nothing. It writes books and votes, so the caller decides about a sealed benchmark."""
    if not path.is_dir():
        raise InputError("Give the checkout's folder, which contains claims/.", file=str(path))
    with open_folder(path) as folder, changing(folder.root) as changes:
        checkout = Checkout(folder)
        claim_set = _version_of(checkout, benchmark, version)
        return _Addition(claim_set, Update(checkout, changes)).run(judge)


def _version_of(checkout: Checkout, benchmark: Benchmark, asked: str) -> ClaimSet:
    definition = checkout.definition
    if checkout.run_count != benchmark.run_count and not definition.is_tasks:
        cause = (
            f"This checkout has {checkout.run_count} runs, and {benchmark} {benchmark.run_count}."
        )
        raise InputError(f"{cause} Check the slug and the folder.")
    released = versions.released(benchmark)
    wanted = [each for each in released if asked in ("", str(each.version))]
    if not wanted:
        raise InputError(f"{benchmark} has no released version {asked}".rstrip() + ".")
    if found := versions.matching(wanted, definition):
        return found
    raise InputError(
        f"The checkout's claims differ from {wanted[0]} of {benchmark}, so its records would not "
        "fit. Check the slug and the folder. If the claims were corrected there, import it first.",
        place=name_claims(versions.differing(wanted[0], definition)),
    )


class _Addition:
    def __init__(self, claim_set: ClaimSet, update: Update) -> None:
        self.claim_set, self.update = claim_set, update
        self.benchmark = claim_set.benchmark
        released = boards.released_boards(self.benchmark)
        self.boards = {
            b.judge.name: b for b in boards.matching(released, "", str(claim_set.version))
        }
        self.report = Added(warnings=update.warnings)
        self.folders: dict[uuid.UUID, str] = {}  # of the entries that the checkout has
        self.recorded: set[tuple[uuid.UUID, Board | None]] = set()
        self.left_alone: set[uuid.UUID] = set()

    def run(self, judge: str) -> Added:
        for folder in self.update.entries():
            self.recognise(folder)
        chosen = self.chosen_boards(judge)
        for board in chosen:
            self.add_records(board)
        published = self.benchmark.entries.filter(state=Entry.State.PUBLISHED).order_by("slug")
        absent = [
            slug for pk, slug in published.values_list("pk", "slug") if pk not in self.folders
        ]
        if absent and not judge:
            judges = " or ".join(board.judge.name for board in chosen)
            self.report.warnings.append(
                f"Left out, with no score from {judges} on the checkout's claims "
                f"({self.claim_set}): {listed(absent)}. Use --judge to add another judge's records."
            )
        self.note_figures_left_behind()
        self.update.finish()
        self.report.folders = self.update.new_folders
        self.report.updated_files = self.update.updated_files
        return self.report

    def note_figures_left_behind(self) -> None:
        """Human-checked recall and precision are never written here, so they can fall behind."""
        checkout = self.update.checkout
        if not checkout.manifest:
            return
        now = dict(export_rounds(self.claim_set, self.folders, figures_only=False))
        now.update(export_precision(self.benchmark, self.folders, figures_only=True))
        for name in (HUMAN_RECALL, PRECISION):
            there = checkout.folder.json(name) if checkout.folder.has(name) else None
            if there != (json.loads(now[name]) if name in now else None):
                self.report.warnings.append(
                    f"{name} is {'out of date' if there else 'missing'}, and --into does not write "
                    "it. Make a new export to get the site's figures."
                )

    def board_of(self, recorded_name: str) -> Board | None:
        return self.boards.get(f"{recorded_name}-imported") or self.boards.get(recorded_name)

    def chosen_boards(self, judge: str) -> list[Board]:
        """By default, those of the checkout's own judges and of the official judge."""
        if judge in self.boards:
            return [self.boards[judge]]
        if judge or not self.boards:
            raise InputError(
                f"The checkout has the claims of {self.claim_set}, which has no board for that "
                f"judge. Its judges: {', '.join(sorted(self.boards)) or 'none yet'}."
            )
        found = [board for name in self.update.style.judges if (board := self.board_of(name))]
        if not self.update.checkout.manifest:
            found += [board for board in self.boards.values() if board.is_official]
        return list(dict.fromkeys(found)) or boards.by_precedence(list(self.boards.values()))[:1]

    def recognise(self, folder: EntryFolder) -> None:
        entry = self.benchmark.entries.filter(slug=folder.slug).first()
        if entry and not is_same_entry(entry, folder):
            if entry.is_published and not entry.is_imported:
                raise name_clash(folder.slug)
            self.warn(folder, "The site has other books or runs under this name.")
            self.left_alone.add(entry.pk)
        elif entry := entry or find_by_books(self.benchmark, folder):
            for change in changes_since(entry, folder, self.board_of):
                self.warn(folder, change)
        else:
            return
        self.folders[entry.pk] = folder.slug
        for judging in folder.judgings:
            self.recorded.add((entry.pk, self.board_of(judging.results.record.judge.name)))

    def warn(self, folder: EntryFolder, change: str) -> None:
        self.report.warnings.append(f"{folder.path} was left as it is. {change}")

    def add_records(self, board: Board) -> None:
        export = Export(board, OPERATOR)
        for entry_id in export.rows:
            if (entry_id, board) in self.recorded or entry_id in self.left_alone:
                continue
            entry = export.entry(entry_id)
            assert entry.contents is not None
            results = entry.contents.results
            record = replace(results.record, judge=self.as_recorded(board, results.record.judge))
            contents = replace(entry.contents, results=replace(results, record=record))
            if entry_id not in self.folders and (withheld := list(entry.provenance.withheld)):
                self.report.warnings.append(
                    f"{entry.slug} lacks files: the site withholds {listed(withheld)}."
                )
            slug = self.folders.setdefault(entry_id, entry.slug)
            self.update.add(replace(entry, slug=slug), contents)
            name = record.judge.name
            self.report.records[name] = self.report.records.get(name, 0) + 1

    def as_recorded(self, board: Board, judge: RecordedJudge) -> RecordedJudge:
        """The judge under the name that the checkout has for it."""
        known = self.update.style.judges
        name = next((name for name in known if self.board_of(name) == board), judge.name)
        is_other = name in known and (
            self.board_of(name) != board
            or not replace(describe_judge(board.judge), name=name).could_be(known[name])
        )
        if is_other:
            raise InputError(
                f"The checkout has records from a different judge that is also named {name}. "
                "Give those records a judge.name of their own, or choose a board with --judge."
            )
        return replace(judge, name=name)


def summarise(report: Added, path: Path) -> Iterator[str]:
    yield from (f"Warning: {warning}" for warning in report.warnings)
    yield from (f"Added submissions/{slug}/." for slug in report.folders)
    for judge, count in report.records.items():
        yield f"Added {counted(count, 'record')} from {judge}."
    yield from (f"Updated {name}." for name in report.updated_files)
    yield f"Review and commit the changes in {path}." if report.records else "Nothing new to add."
