"""`claimboard verify`: needs neither a database nor Django."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from judging.core.errors import InputError
from judging.core.humanize import counted
from leaderboard.core.export_format.verify import Findings, verify


def main(args: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="claimboard verify",
        description="Recompute every figure of an export or a NovaMart checkout from its votes "
        "and rulings, and check its hashes and labels. Exits with 1 on any difference.",
    )
    parser.add_argument("path", type=Path, metavar="FOLDER", help="a folder, .zip or .tar.gz")
    try:
        findings = verify(parser.parse_args(args).path)
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    for line in _report(findings):
        # A file's name could contain a line break or an escape code that forges a line of output.
        print("".join(char if char.isprintable() else ascii(char)[1:-1] for char in line))
    return 1 if findings.faults or findings.differences else 0


def _report(findings: Findings) -> Iterator[str]:
    yield from (f"Warning: {warning}" for warning in findings.warnings)
    yield from (f"Unreadable: {fault}" for fault in findings.faults)
    yield from (f"Difference: {difference}" for difference in findings.differences)
    checked = [
        counted(len(findings.slugs), "entry", "entries"),
        counted(findings.records, "judge record"),
        counted(findings.verified_files, "verified file"),
        counted(findings.hashes, "hash", "hashes"),
    ]
    yield f"Checked {', '.join(checked)}."
    if findings.manifest_sha256:
        yield f"Manifest SHA-256: {findings.manifest_sha256}"
    if findings.faults or findings.differences:
        differences = counted(len(findings.differences), "difference")
        yield f"FAILED: {differences}, {counted(len(findings.faults), 'read error')}."
    elif findings.verified_files:
        yield "OK: every published figure follows from the votes and rulings."
    else:
        yield "No difference was found, but no figure could be checked against votes."
