"""Reading an export's ledger and a team's receipt, and checking each on its own."""

from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from judging.core.errors import InputError, Problem
from judging.core.formats.jsonfile import load_json
from judging.core.formats.text import MEGABYTE, describe_size
from leaderboard.core.export_format.additions import (
    BOARD,
    MANIFEST,
    PROVENANCE,
    BoardRows,
    Manifest,
    Provenance,
    read_manifest,
)
from leaderboard.core.export_format.folders import Folder, open_folder
from leaderboard.core.export_format.integrity import check_hashes
from leaderboard.core.export_format.ledger_files import HEAD, export_digest
from leaderboard.core.export_format.shapes import parse_shape
from leaderboard.core.ledger.chain import LINES, at_line, check_chain, why_unsound
from leaderboard.core.ledger.history import opened
from leaderboard.core.ledger.kinds import Registered
from leaderboard.core.ledger.lines import FORMAT, Line
from leaderboard.core.ledger.receipts import Receipt, receipt_digest
from leaderboard.core.ledger.signing import Head
from leaderboard.core.ledger.witnesses import Witness

_MAX_RECEIPT_BYTES = 50 * MEGABYTE


@dataclass(frozen=True)
class Ledger:
    manifest: Manifest
    judge: int
    head: Head
    lines: list[Line]
    problems: list[Problem]  # of the chain
    head_problems: list[Problem]


@dataclass(frozen=True)
class Earlier:
    ledger: Ledger
    witness: Witness
    rows: dict[str, dict[str, Any]]
    slugs: dict[str, str]  # by entry id


def read_ledger(folder: Folder) -> Ledger | None:
    manifest = read_manifest(folder.read(MANIFEST)) if folder.has(MANIFEST) else None
    if not manifest:
        return None
    if manifest.ledger_judge is None:
        if folder.has(LINES) or folder.has(HEAD):
            cause = "This is missing, so the export's ledger and signature cannot be checked."
            raise InputError(cause, file=MANIFEST, place="ledger_judge")
        return None
    head = _read_head(folder.json(HEAD), HEAD)
    lines = [_read_line(*each) for each in enumerate(folder.read(LINES).splitlines(), 1)]
    if not lines:
        raise InputError("This file is empty.", file=LINES)
    faults = _check_head(head, export_digest(folder.json(MANIFEST)), HEAD)
    problems = list(check_chain(lines, head))
    return Ledger(manifest, manifest.ledger_judge, head, lines, problems, list(faults))


def _read_line(number: int, text: bytes) -> Line:
    """Strictly: a repeated or unknown key could tell another reader something that no hash has."""
    with suppress(ValidationError, InputError):
        line = Line.model_validate_json(text)
        is_as_written = text == line.model_dump_json().encode()
        if is_as_written or load_json(text, LINES) == line.model_dump(mode="json"):
            return line
    raise InputError([at_line(number, "This is not a line of a ledger.")])


def read_earlier(path: Path) -> Earlier:
    if path.suffix.lower() == ".json":
        cause = "--since takes a whole export, as a folder, .zip or .tar.gz."
        raise InputError(f"{cause} For a receipt, use --receipt.", file=str(path))
    with open_folder(path) as folder:
        try:
            earlier = _read_earlier(folder)
        except InputError as error:
            raise _damaged("export", path, error.problems) from None
    if not earlier:
        cause = "This earlier export has no ledger, so it has no history to compare."
        raise InputError(f"{cause} Leave out --since.", file=str(path))
    return earlier


def _read_earlier(folder: Folder) -> Earlier | None:
    if not (ledger := read_ledger(folder)):
        return None
    hashes = check_hashes(folder, ledger.manifest)
    if problems := [*ledger.problems, *ledger.head_problems, *hashes]:
        raise InputError(problems)
    head, rows = ledger.head, folder.parse(BoardRows, BOARD).rows
    told = {slug: folder.parse(Provenance, f"submissions/{slug}/{PROVENANCE}") for slug in rows}
    blank = {p.entry_id for p in told.values() if p.registration and not p.registration.expectation}
    texts = _with_texts(ledger.lines, blank)
    witness = Witness(
        "the earlier export", head, ledger.lines, head.time, is_private=False, with_texts=texts
    )
    return Earlier(ledger, witness, rows, {each.entry_id: slug for slug, each in told.items()})


def _with_texts(lines: list[Line], blank: Container[str] = ()) -> set[int]:
    """`blank` has the entries whose registration is known to have had no text."""
    registered = {x.number for x, said in opened(lines, Registered) if said.entry not in blank}
    return registered | {x.number for x in lines if x.opening and x.opening.text_salt}


def read_receipt(path: Path) -> Witness:
    """The file may also be a whole response of the API, with the receipt under "receipt"."""
    name = str(path)
    if path.is_dir() or name.lower().endswith((".zip", ".gz", ".tgz")):
        raise InputError("A receipt is one JSON file. For an export, use --since.", file=name)
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_RECEIPT_BYTES + 1)
    except OSError as error:
        raise InputError(f"This receipt cannot be read: {error.strerror}.", file=name) from None
    if len(data) > _MAX_RECEIPT_BYTES:
        raise InputError(f"A receipt is under {describe_size(_MAX_RECEIPT_BYTES)}.", file=name)
    document = load_json(data, name)
    if isinstance(document, dict):
        document = document.get("receipt", document)
    if not (isinstance(document, dict) and "head" in document):
        cause = "This is not a receipt. Download one from the submission's or registration's page."
        raise InputError(cause, file=name)
    _read_head(document["head"], name)
    receipt = parse_shape(Receipt, document, name)
    problems = list(_check_head(receipt.head, receipt_digest(receipt.lines, receipt.issued_at), ""))
    problems += [
        Problem(cause, place=f"line {line.number}")
        for line in receipt.lines
        if (cause := why_unsound(line))
    ]
    if problems:
        raise _damaged("receipt", path, problems)
    head, lines, texts = receipt.head, receipt.lines, _with_texts(receipt.lines)
    return Witness("the receipt", head, lines, receipt.issued_at, is_private=True, with_texts=texts)


def _read_head(document: object, name: str) -> Head:
    if isinstance(document, dict) and document.get("format", FORMAT) != FORMAT:
        raise InputError("This ledger has a newer format. Upgrade Claimboard.", file=name)
    return parse_shape(Head, document, name, "head")


def _check_head(head: Head, covered: str, name: str) -> Iterator[Problem]:
    place = f"head at line {head.count}"
    if len(head.fingerprints) < len(head.signatures):
        yield Problem("A signature is not valid: the head was changed after signing.", name, place)
    if head.covers != covered:
        yield Problem("This head was not made for these contents: they were changed.", name, place)


def _damaged(what: str, path: Path, problems: list[Problem]) -> InputError:
    cause = f"This {what} was changed or damaged, so it proves nothing. Use an untouched copy."
    return InputError([Problem(cause, str(path)), *problems])
