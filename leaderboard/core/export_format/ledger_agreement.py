"""Checking that an export's entries, votes and rulings are exactly those of its ledger."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

import yaml

from judging.core.errors import InputError, Problem
from leaderboard.core.export_format.additions import PROVENANCE, Manifest, Provenance
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.export_format.folders import Folder
from leaderboard.core.export_format.ledger_judges import CANARY, check_recorded_judge, judge_line
from leaderboard.core.export_format.results import Results
from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.chain import at_line
from leaderboard.core.ledger.history import EntryHistory, History, opened, still_counting
from leaderboard.core.ledger.lines import Line
from leaderboard.core.ledger.witnesses import CLOCK_SLACK
from leaderboard.core.uploads.metadata import parse_metadata


class Agreement:
    """`take` each entry of the export, then `finish`."""

    def __init__(self, export: Folder, history: History, manifest: Manifest) -> None:
        self.export, self.history, self.manifest = export, history, manifest
        self.differences: list[Problem] = []
        self.slugs: dict[str, str] = {}  # by entry id
        self.unchecked: list[int] = []  # lines whose texts are erased or hidden
        self.judge = judge_line(history)

    def take(self, folder: EntryFolder) -> None:
        if not (provenance := folder.provenance):
            return  # that is reported already
        entry = self.history.entries[provenance.entry_id]
        is_twice = provenance.entry_id in self.slugs
        self.slugs[provenance.entry_id] = folder.slug
        if not entry.state or is_twice:
            cause = "No line of the ledger publishes this entry, or the export has it twice."
            self.differences.append(Problem(cause, folder.path))
        elif not entry.is_public:
            self.note(entry.state, f"{entry.state.words(folder.path)} But the export has it.")
        elif not entry.judged:
            self.note(entry.state, f"{folder.path} has no votes on this board in the ledger.")
        else:
            self.check_entry(folder, provenance, entry)

    def finish(self) -> None:
        for entry_id, entry in self.history.entries.items():
            # Also of an entry that the export lacks, since its marks decide whether it may.
            marked = {line.number for line in entry.on_board}
            for line, said in opened(entry.lines, kinds.OnBoard) if entry.published else ():
                if self.history.is_here(said) != (line.number in marked):
                    self.note(line, f"This line has the wrong mark. {line.words()}")
            if entry.state and entry.is_public and entry.judged and entry_id not in self.slugs:
                cause = f"It was judged for this board in line {entry.judged.number}"
                self.note(entry.state, f"{entry.state.words()} {cause}, but the export lacks it.")

    def note(self, line: Line, cause: str) -> None:
        self.differences.append(at_line(line.number, cause))

    def check_entry(self, folder: EntryFolder, provenance: Provenance, entry: EntryHistory) -> None:
        path = f"{folder.path}/{PROVENANCE}"
        self.differences += _check_origin(entry, provenance, path)
        self.check_registration(entry, provenance, path)
        self.check_names(folder, entry)
        if self.manifest.figures_only:
            return
        readable = {line.number for line, _ in opened(entry.lines, kinds.OnBoard)}
        for line in entry.on_board:
            if line.number not in readable:
                self.note(line, f"This line is about {folder.path}, but is closed. {line.words()}")
        if not folder.judgings:
            self.note(entry.on_board[-1], f"The export lacks the votes of {folder.path}.")
        for judging in folder.judgings:
            if judging.results.record.judge.name != self.manifest.judge:
                cause = "This record is of another judge than the export's board."
                self.differences.append(Problem(cause, judging.path))
                continue
            self.differences += check_recorded_judge(self.history, judging)
            # Only imported votes can be replaced.
            is_final = self.judge and not (self.judge[1].is_imported or provenance.imported)
            counting = still_counting(entry.on_board)
            self.check_votes(entry.on_board if is_final else counting, judging.results, folder.path)
            self.check_rulings(counting, judging.results, folder.path)
            if is_final and (earlier := entry.on_board[: -len(counting)]):
                kept = {said for _, said in opened(counting, kinds.Ruled)}
                for line in (x for x, said in opened(earlier, kinds.Ruled) if said not in kept):
                    self.note(line, f"{line.words(folder.path)} The export lacks this ruling.")

    def check_names(self, folder: EntryFolder, entry: EntryHistory) -> None:
        naming = (kinds.Published.kind, kinds.Corrected.kind)
        line = next(line for line in reversed(entry.lines) if line.kind in naming)
        assert line.opening
        names = {key: getattr(folder.metadata, key) for key in kinds.NAMES}
        if not all(line.opening.has_text(*each) for each in names.items()):
            # Reading tidies a name, as by dropping curled quotes. The line has it as it is written.
            names |= _as_written(self.export.read(folder.metadata_path), names)
        self.check_texts(line, names | {"slug": folder.slug}, folder.path)

    def check_registration(self, entry: EntryHistory, provenance: Provenance, path: str) -> None:
        stated, others = provenance.registration, provenance.other_registrations
        published, said = opened(entry.lines, kinds.Published)[0]
        if said.other_registrations != (others and others.model_dump()):
            self.note(published, f"{path} has other counts of registrations than this line.")
        lines = opened(entry.lines, kinds.Registered)
        if (stated or said.is_registered) and not lines:
            self.note(published, f"No open line has the registration of {path}.")
        uploaded = min((x.number for x, _ in opened(entry.lines, kinds.Uploaded)), default=0)
        for line, registered in lines:
            if not stated or registered != kinds.Registered(entry=said.entry, **stated.committed()):
                self.note(line, f"{path} does not have the registration that this line recorded.")
            elif any(stated.faults([])):
                self.note(line, f"{path} has other words than those that this line registered.")
            elif not stated.expectation:
                self.unchecked.append(line.number)
            if provenance.imported:
                continue  # it was registered on another site
            if line.number > uploaded:
                self.note(line, f"The registration in {path} comes after its upload.")
            if abs(line.time - registered.at) > CLOCK_SLACK:
                self.note(line, f"The registration in {path} has another date than this line.")

    def check_votes(self, lines: Sequence[Line], results: Results, path: str) -> None:
        votes = [
            (run, code, number, vote, recorded.scores.get(code))
            for run, passes in enumerate(results.record.books.values(), 1)
            for number, recorded in passes.items()
            for code, vote in recorded.votes.items()
        ]
        runs = {book: run for run, book in enumerate(results.record.books, 1)}
        gaps = {(runs.get(book), code) for book, code in results.record.unanswered}
        judged = opened(lines, kinds.Judged)
        for line, said in judged:
            found = kinds.Judged.of(said.entry, said.version, said.judge, votes, said.unanswered)
            may_gain_scores = not said.scores and line is not judged[-1][0]
            if found.votes != said.votes or not gaps <= set(said.unanswered):
                self.note(line, f"The votes of {path} are not those that this line recorded.")
            elif found.scores != said.scores and not may_gain_scores:
                self.note(line, f"The task scores of {path} are not those that this line recorded.")
        ruled = {(runs[each.book], each.claim) for each in results.rulings}
        if judged and not ruled.issuperset(judged[-1][1].unanswered):
            self.note(judged[-1][0], f"{path} counts votes on a cell that this line has none for.")

    def check_rulings(self, lines: Sequence[Line], results: Results, path: str) -> None:
        runs = {book: run for run, book in enumerate(results.record.books, 1)}
        in_ledger, in_export = defaultdict(list), defaultdict(list)
        for line, said in opened(lines, kinds.Ruled):
            in_ledger[said.run, said.claim].append((line, said))
        for each in results.rulings:
            in_export[runs[each.book], each.claim].append(each)
        for cell in in_ledger | in_export:
            for recorded, ruling in zip_longest(in_ledger[cell], in_export[cell]):
                if not recorded:
                    cause = f"No line has the ruling of {path} on claim {cell[1]} of run {cell[0]}."
                    self.note(lines[-1], f"{cause} This is its last line on this board.")
                    continue
                line, said = recorded
                stated = said.verdict, said.at, said.after_unsealing, said.on_own_books
                if not ruling or stated != (
                    *(ruling.verdict, ruling.at.replace(microsecond=0)),
                    *(ruling.after_unsealing, ruling.on_own_books),
                ):
                    self.note(line, f"{line.words(path)} The export lacks this ruling.")
                else:
                    self.check_texts(line, {"reason": ruling.reason}, path)

    def check_texts(self, line: Line, texts: Mapping[str, str], path: str) -> None:
        assert line.opening
        for key, text in texts.items():
            if not line.opening.text_salt or (CANARY in text):
                self.unchecked.append(line.number)
            elif not line.opening.has_text(key, text):
                self.note(line, f"The {key} in {path} is not the one that this line recorded.")


def _as_written(data: bytes, names: dict[str, str]) -> dict[str, str]:
    """Nothing, unless the file's own values are what these names were read from."""
    try:
        document = yaml.safe_load(data)
        written = {key: str(document.get(key, "")) for key in names}
        tidied = parse_metadata(written)[0]
    except (yaml.YAMLError, ValueError, AttributeError, InputError):
        return {}
    return written if all(getattr(tidied, key) == names[key] for key in names) else {}


def _check_origin(entry: EntryHistory, provenance: Provenance, path: str) -> Iterator[Problem]:
    assert entry.published
    for line, published in opened(entry.lines, kinds.Published):
        if published.nonce != provenance.nonce:
            yield at_line(line.number, f"{path} has another nonce than this line.")
    uploads = opened(entry.lines, kinds.Uploaded)
    if not uploads or uploads[0][0].number > entry.published.number:
        yield at_line(entry.published.number, f"No open line above has the upload of {path}.")
        return
    runs = [run.label for run in provenance.runs], [run.sha256 for run in provenance.runs]
    for line, said in uploads:
        # Only an import can change an entry's runs.
        is_replaced = said.is_imported and line is not uploads[-1][0]
        if (said.labels, said.books) != runs and not is_replaced:
            yield at_line(line.number, f"{path} has other books or labels than this line.")
        origin = provenance.imported, provenance.self_reported
        if (said.is_imported, said.is_self_reported) != origin:
            yield at_line(line.number, f"{path} and this line differ on who supplied the entry.")
