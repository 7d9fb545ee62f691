"""Importing a NovaMart checkout or an export."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from judging import worker
from judging.core.errors import InputError, summarised_lines
from judging.core.formats.claimsheets.reading import Choices
from leaderboard.core.export_format.checkout import Checkout, open_checkout
from leaderboard.core.export_format.credits import read_credits
from leaderboard.core.export_format.precision import PRECISION
from leaderboard.core.export_format.verify import Findings, examine
from leaderboard.human_recall.exports import import_rounds
from leaderboard.importing.importer import Imported, check_slug, import_entries
from leaderboard.importing.ratings import import_ratings
from leaderboard.importing.understood import describe


def import_benchmark(
    path: Path | str,
    slug: str,
    *,
    strict: bool = False,
    carry_over: str = "",
    choices: Choices | None = None,
    tell: Callable[[str], object] | None = None,
    **new_fields: Any,
) -> Imported:
    """Import a folder or archive, all or nothing. Importing it again adds what is new in it.

    Its books are queued for judging; see `judge_offline`. With `strict`, a difference from the
    published figures refuses the import. `new_fields`, such as `is_demo`, set up a new benchmark.
    If only the claims' evidence has changed, `carry_over` is the erratum that is published.
    Before anything is stored, `tell` gets what was understood. `choices` say how to read a sheet.
    """
    check_slug(slug)
    with open_checkout(Path(path), choices) as checkout:
        # A first reading finds every fault before the database is locked.
        findings = _examine(checkout, strict)
        if tell:
            tell("\n".join(describe(checkout, findings)))
        credits, warnings = read_credits(checkout.folder)
        report = import_entries(
            slug,
            checkout.definition,
            map(checkout.entry, findings.slugs),
            run_count=checkout.run_count,
            version=checkout.manifest.claim_set if checkout.manifest else None,
            carry_over=carry_over,
            credits=credits,
            **new_fields,
        )
        assert report.claim_set is not None
        report.ratings = import_ratings(checkout.folder, report.claim_set, report.warnings)
        report.ratings = f"{report.ratings} {import_rounds(checkout, report.claim_set)}".strip()
    report.warnings += summarised_lines(findings.warnings + warnings)
    report.differences, report.verified_files = findings.differences, findings.verified_files
    return report


def preview_benchmark(
    path: Path | str, *, strict: bool = False, choices: Choices | None = None
) -> Iterator[str]:
    """What an import would understand and warn of. The site's data is not read or changed."""
    with open_checkout(Path(path), choices) as checkout:
        findings = _examine(checkout, strict)
        yield from describe(checkout, findings)
        warnings = findings.warnings + read_credits(checkout.folder)[1]
    yield from (f"Warning: {warning}" for warning in summarised_lines(warnings))
    yield from (f"Difference: {difference}" for difference in findings.differences)


def _examine(checkout: Checkout, strict: bool) -> Findings:
    findings = examine(checkout)
    if refusals := findings.faults + (findings.differences if strict else []):
        raise InputError(refusals)
    if checkout.folder.has(PRECISION):
        findings.warnings.insert(
            0,
            f"{PRECISION}: Precision is not imported, since an export lacks its sources. "
            "To measure it here, add the sources and turn it on.",
        )
    return findings


def judge_offline(report: Imported) -> None:
    """Do an import's offline judging in this process, rather than wait for a worker."""
    for job_id in report.job_ids:
        worker.work(job_id)
