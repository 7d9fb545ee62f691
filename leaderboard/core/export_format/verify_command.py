"""`claimboard verify`: needs neither a database nor Django."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from judging.core.errors import InputError
from judging.core.humanize import counted
from leaderboard.core.export_format.ledger_check import Evidence
from leaderboard.core.export_format.ledger_reading import read_earlier, read_receipt
from leaderboard.core.export_format.verify import Findings, verify
from leaderboard.core.ledger.signing import read_fingerprint


def main(args: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="claimboard verify",
        description="Recompute every figure of an export or a NovaMart checkout from its votes "
        "and rulings, and check its hashes, labels, ledger and signature. Exits with 1 on any "
        "difference.",
    )
    parser.add_argument("path", type=Path, metavar="FOLDER", help="a folder, .zip or .tar.gz")
    parser.add_argument(
        "--key",
        action="append",
        default=[],
        metavar="FINGERPRINT",
        help="require a signature by the site's key; if repeated, by any of them",
    )
    parser.add_argument(
        "--receipt",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="check that this receipt's history is there; can be repeated",
    )
    parser.add_argument(
        "--since",
        action="append",
        default=[],
        type=Path,
        metavar="EARLIER_EXPORT",
        help="check that its history was only added to, and list removals and corrections",
    )
    given = parser.parse_args(args)
    if len(given.since) > 1:
        parser.error("Give --since once. To compare with another export, run verify again.")
    try:
        evidence = Evidence(
            keys=[read_fingerprint(key) for key in given.key],
            receipts=[read_receipt(path) for path in given.receipt],
            earlier=read_earlier(given.since[0]) if given.since else None,
        )
        findings = verify(given.path, evidence)
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    for line in _report(findings):
        # A file's name could contain a line break or an escape code that forges a line of output.
        print("".join(char if char.isprintable() else ascii(char)[1:-1] for char in line))
    return 1 if findings.faults or findings.differences or findings.ledger.is_unproven else 0


def _report(findings: Findings) -> Iterator[str]:
    yield from (f"Warning: {warning}" for warning in findings.warnings)
    yield from (f"Unreadable: {fault}" for fault in findings.faults)
    yield from (f"Difference: {difference}" for difference in findings.differences)
    ledger = findings.ledger
    yield from (f"Lost: {each}" for each in ledger.lost)
    yield from (f"Too old: {each}" for each in ledger.too_old)
    yield from (f"Changed: {each}" for each in ledger.changes)
    yield from ledger.notes
    checked = [
        counted(len(findings.slugs), "entry", "entries"),
        counted(findings.records, "judge record"),
        counted(findings.verified_files, "verified file"),
        counted(findings.hashes, "hash", "hashes"),
    ]
    yield f"Checked {', '.join(checked)}."
    if findings.manifest_sha256:
        yield f"Manifest SHA-256: {findings.manifest_sha256}"
    changes = counted(len(ledger.changes), "removal or correction", "removals or corrections")
    with_changes = f", with {changes} listed above" if ledger.changes else ""
    if findings.faults or findings.differences:
        differences = counted(len(findings.differences), "difference")
        yield f"FAILED: {differences}, {counted(len(findings.faults), 'read error')}."
    elif ledger.lost:
        yield "NOT PROVEN: history was lost by a restore from a backup."
    elif ledger.too_old:
        yield "NOT PROVEN: this export is older than what it was compared with."
    elif findings.verified_files and with_changes:
        yield f"OK{with_changes}: every figure follows from the votes and rulings."
    elif findings.verified_files:
        yield "OK: every published figure follows from the votes and rulings."
    else:
        found = f"No difference was found{with_changes}"
        yield f"{found}, but no figure could be checked against votes."
