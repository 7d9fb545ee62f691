"""All that `verify` checks of a ledger, and what it then tells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from judging.core.errors import Problem
from judging.core.humanize import counted, listed
from leaderboard.core.export_format import ledger_judges
from leaderboard.core.export_format.additions import BOARD, BoardRows
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.export_format.folders import Folder
from leaderboard.core.export_format.ledger_agreement import Agreement
from leaderboard.core.export_format.ledger_files import HEAD
from leaderboard.core.export_format.ledger_reading import Earlier, Ledger
from leaderboard.core.ledger import kinds, witnesses
from leaderboard.core.ledger.chain import at_line
from leaderboard.core.ledger.history import History, opened
from leaderboard.core.ledger.kinds import stamp
from leaderboard.core.ledger.signing import fingerprint_of
from leaderboard.core.ledger.witnesses import Witness


@dataclass(frozen=True)
class Evidence:
    """What the person who checks an export holds, and its host cannot change."""

    keys: Sequence[str] = ()  # fingerprints or public keys; any one of them is enough
    receipts: Sequence[Witness] = ()
    earlier: Earlier | None = None

    @property
    def witnesses(self) -> list[Witness]:
        return [*self.receipts, *([self.earlier.witness] if self.earlier else [])]


@dataclass
class LedgerFindings:
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    differences: list[Problem] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)  # since the oldest evidence
    lost: list[Problem] = field(default_factory=list)
    too_old: list[Problem] = field(default_factory=list)

    @property
    def is_unproven(self) -> bool:
        return bool(self.lost or self.too_old)


def without_ledger(evidence: Evidence) -> LedgerFindings:
    found = LedgerFindings(["Unsigned, with no ledger: nothing shows who made these files."])
    if evidence.keys or evidence.witnesses:
        cause = (
            "This export has no ledger and no signature, so it cannot be checked against a key, a "
            "receipt or an earlier export. If it is old, download it again."
        )
        found.differences.append(Problem(cause))
    return found


class LedgerCheck:
    """`take` each entry of the export, then `finish`."""

    def __init__(self, folder: Folder, ledger: Ledger, evidence: Evidence) -> None:
        self.folder, self.ledger, self.evidence = folder, ledger, evidence
        self.found = LedgerFindings(differences=ledger.problems + ledger.head_problems)
        # A broken chain has no history to replay.
        lines = [] if ledger.problems else ledger.lines
        self.history = History(lines, ledger.manifest.claim_set.version, ledger.judge)
        self.agreement = Agreement(folder, self.history, ledger.manifest)

    def take(self, entry: EntryFolder) -> None:
        if self.history.lines:
            self.agreement.take(entry)

    def finish(self, *, saw_all: bool) -> LedgerFindings:
        found, history, manifest = self.found, self.history, self.ledger.manifest
        found.notes += self.describe()
        found.differences += self.check_signature()
        found.warnings += self.doubts_about_evidence()
        if not history.lines:
            return found
        if saw_all:
            self.agreement.finish()
        found.differences += ledger_judges.check_board(history, manifest)
        if not manifest.figures_only:
            found.differences += ledger_judges.check_prompt(self.folder, history, found.warnings)
        found.differences += self.agreement.differences
        if unchecked := sorted(set(self.agreement.unchecked)):
            numbers = listed(list(map(str, unchecked)))
            found.notes.append(f"Erased or hidden texts were not checked. Their lines: {numbers}.")
        kept = [each for each in self.evidence.witnesses if self.has_history_of(each)]
        if kept:
            changes = history.changes_after(min(each.head.count for each in kept))
            found.changes = [
                f"line {line.number}, {stamp(line.time)}: {line.words(self.name(entry_id))}"
                + f" ({self.name(entry_id)})" * (not line.opening)
                for line, entry_id in sorted(changes, key=lambda change: change[0].number)
            ]
        # Erasing adds no line, and lets a host show other words, so it must not go unseen.
        found.changes += [
            f"line {number}: Its text is erased or hidden, so the export may show other words."
            for number in unchecked
            if any(number in each.with_texts for each in kept)
        ]
        if (earlier := self.evidence.earlier) and earlier.witness in kept:
            found.differences += self.check_sealed_figures(earlier)
        return found

    def name(self, entry_id: str) -> str:
        slug = self.agreement.slugs.get(entry_id)
        if not slug and (earlier := self.evidence.earlier):
            slug = earlier.slugs.get(entry_id)
        return f"Entry {slug or entry_id[:8]}"

    def describe(self) -> Iterator[str]:
        head = self.ledger.head
        yield f"Ledger of {head.benchmark}: {counted(head.count, 'line')}, to {stamp(head.time)}."
        yield from (f"Signed by the key {each}." for each in head.fingerprints)
        if not head.signatures:
            yield "Unsigned: the site had no key, so anyone could have made these files."
        elif not self.evidence.keys:
            yield "Anyone can sign. To check that it is the site's key, give it with --key."
        for line, said in opened(self.history.lines, kinds.Started):
            if said.from_present_state:
                yield f"{line.words()} That was at {stamp(line.time)}."
        yield (
            "Limit: a host can lie from the start about what its judge said. Only judging the "
            "books again can show that."
        )

    def check_signature(self) -> Iterator[Problem]:
        head = self.ledger.head
        signers, place = head.fingerprints, f"head at line {head.count}"
        has = f"is signed by {listed(signers)}" if signers else "has no valid signature"
        if keys := self.evidence.keys:
            # A public key looks just like a fingerprint.
            if {*keys, *map(fingerprint_of, keys)}.isdisjoint(signers):
                yield Problem(f"This export {has}, not by the key that you gave.", HEAD, place)
            return
        for witness in self.evidence.witnesses:
            if (before := witness.head.fingerprints) and set(before).isdisjoint(signers):
                cause = (
                    f"This export {has}, but {witness.name} is signed by {listed(before)}. If the "
                    "site has changed its key, give the new one with --key."
                )
                yield Problem(cause, HEAD, place)

    def doubts_about_evidence(self) -> Iterator[str]:
        """Anyone can make up a receipt, to accuse a host or to vouch for a forgery."""
        known = {*self.ledger.head.fingerprints, *self.evidence.keys}
        known.update(map(fingerprint_of, self.evidence.keys))
        for witness in self.evidence.witnesses:
            if known.isdisjoint(signers := witness.head.fingerprints):
                has = f"is signed by another key, {listed(signers)}" if signers else "is unsigned"
                yield f"{witness.name.capitalize()} {has}. Trust it only if it came from the site."

    def has_history_of(self, witness: Witness) -> bool:
        found, history = self.found, self.history
        compared = witnesses.compare(history.lines, self.ledger.head, witness)
        found.differences += compared.differences
        found.lost += compared.lost
        found.too_old += compared.too_old
        if not compared.is_whole:
            return False
        sealed = self.ledger.manifest.figures_only
        found.differences += witnesses.check_nothing_hidden(history, witness, sealed=sealed)
        found.warnings += filter(None, [witnesses.other_boards(history, witness)])
        found.notes.append(
            f"The ledger has {witness.name}'s history, to line {witness.head.count}."
        )
        if witness.is_private:
            for entry_id in {said.entry for _, said in opened(witness.lines, kinds.OfEntry)}:
                is_shown = "is" if entry_id in self.agreement.slugs else "is not"
                found.notes.append(
                    f"{self.name(entry_id)}, of the receipt, {is_shown} on this board."
                )
        return True

    def check_sealed_figures(self, earlier: Earlier) -> Iterator[Problem]:
        """Without votes, this much can be checked: a figure only changes with a line."""
        before, history = earlier.ledger, self.history
        is_same = (before.manifest.claim_set.version, before.judge) == (
            history.version,
            history.judge,
        )
        if not (self.ledger.manifest.figures_only and is_same):
            return
        rows = self.folder.parse(BoardRows, BOARD).rows
        for entry_id, slug in self.agreement.slugs.items():
            lines = history.entries[entry_id].on_board
            was, now = earlier.rows.get(earlier.slugs.get(entry_id, ""), {}), rows.get(slug, {})
            for key in ("mean_recall", "mean_score", "raised", "lowered"):
                is_changed = None not in (was.get(key), now.get(key)) and was[key] != now[key]
                if is_changed and lines and lines[-1].number <= before.head.count:
                    cause = f"The {key} of {slug} has changed, but this is still its last line."
                    yield at_line(lines[-1].number, cause)
