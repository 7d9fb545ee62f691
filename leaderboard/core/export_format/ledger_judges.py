"""Checking an export's claims, judge and prompt against its ledger."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from judging.core.errors import InputError, Problem
from judging.core.replies import rates_evidence
from judging.llm.own_protocol import system_digest
from judging.llm.protocol_file import read_protocol
from judging.llm.protocols import PROTOCOLS
from leaderboard.core.export_format.additions import MANIFEST, PROTOCOL, Manifest
from leaderboard.core.export_format.entries import Judging
from leaderboard.core.export_format.folders import Folder
from leaderboard.core.export_format.ledger_files import PROMPT
from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.chain import at_line
from leaderboard.core.ledger.history import History, opened
from leaderboard.core.ledger.lines import Line

CANARY = "[canary]"


def judge_line(history: History) -> tuple[Line, kinds.JudgeNamed] | None:
    """The last line about the board's judge."""
    return next((x for x in reversed(history.judges) if x[1].judge == history.judge), None)


def check_board(history: History, manifest: Manifest) -> Iterator[Problem]:
    releases = [x for x in opened(history.lines, kinds.Released) if x[1].version == history.version]
    if not releases:
        yield Problem("No line of the ledger releases this version.", MANIFEST, "claim_set")
    for line, release in releases:
        if release.digest != manifest.claim_set.digest:
            yield at_line(line.number, "The export's claims are not those that this line released.")
    if not (found := judge_line(history)):
        yield Problem("No open line of the ledger names this judge.", MANIFEST, "judge")
        return
    last, judge = found
    if judge.name != manifest.judge:
        yield at_line(last.number, f"{last.words()} But the export calls it {manifest.judge}.")
    # The judges under which votes still count, on any board.
    public = (line for entry in history.entries.values() if entry.is_public for line in entry.lines)
    latest = {(s.entry, s.version, s.judge): s for _, s in opened(public, kinds.OnBoard)}
    in_use = {said.judge for said in latest.values() if not isinstance(said, kinds.Detached)}
    for line, said in history.judges:
        if said.judge == judge.judge and _pins(said) != _pins(judge):
            yield at_line(last.number, f"This judge is not what it was in line {line.number}.")
        # Only the offline judge hands its name on, to its next version.
        is_namesake = said.name == judge.name and rates_evidence(judge.name)
        if said.judge != judge.judge and is_namesake and said.judge in in_use:
            cause = f"This judge takes the name of the one in line {line.number}, which has votes."
            yield at_line(last.number, cause)
    for number in in_use - {said.judge for _, said in history.judges}:
        first = next(x for x, s in opened(history.lines, kinds.OnBoard) if s.judge == number)
        yield at_line(first.number, "No open line names the judge of this line.")


def check_recorded_judge(history: History, judging: Judging) -> Iterator[Problem]:
    if found := judge_line(history):
        line, judge = found
        recorded = judging.results.record.judge
        digests = (recorded.details.get(key) or "" for key in ("prompt_sha256", "protocol_sha256"))
        if (recorded.model, *map(str, digests)) != (judge.model or judge.name, *_pins(judge)[1:3]):
            yield at_line(
                line.number, f"{judging.path} has another model or prompt than this line."
            )


def check_prompt(folder: Folder, history: History, warnings: list[str]) -> Iterator[Problem]:
    """The prompt is that of the board's judge, or of one that took over from it."""
    runners = [
        (line, said)
        for line, said in history.judges
        if history.judge in (said.judge, said.continues)
        and not said.is_imported
        and rates_evidence(said.name)
    ]
    for name in (PROMPT, PROTOCOL):
        if not folder.has(name):
            for line, said in runners:
                if said.judge == history.judge and (name == PROMPT or said.protocol_sha256):
                    yield at_line(line.number, f"The export lacks this judge's {name}.")
            continue
        data = folder.read(name)
        if any(_is_pinned(name, data, said) for _, said in runners):
            continue
        if CANARY.encode() in data:
            warnings.append(f"{name}: A part is hidden as {CANARY}, so it cannot be checked.")
        elif runners:
            yield at_line(runners[-1][0].number, f"{name} is not what this line recorded.")
        else:
            yield Problem("No line of the ledger has a judge with this prompt.", name)


def _pins(judge: kinds.JudgeNamed) -> tuple[str, str, str, bool]:
    return judge.model, judge.prompt_sha256, judge.protocol_sha256, judge.is_imported


def _is_pinned(name: str, data: bytes, judge: kinds.JudgeNamed) -> bool:
    if name == PROMPT:
        ways = (system_digest, *(protocol.prompt_digest for protocol in PROTOCOLS.values()))
        return any(way(data.decode(errors="replace")) == judge.prompt_sha256 for way in ways)
    try:
        system, protocol = read_protocol(data, name, _no_other_file)
    except InputError:
        return False
    return protocol.digest(system) == judge.protocol_sha256


def _no_other_file(name: PurePosixPath) -> bytes:
    raise InputError("An export's protocol is one file.")
