"""Importing a NovaMart checkout or an export."""

from pathlib import Path
from typing import Any

from judging import worker
from judging.core.errors import InputError
from leaderboard.core.export_format.checkout import open_checkout
from leaderboard.core.export_format.credits import read_credits
from leaderboard.core.export_format.verify import examine
from leaderboard.human_recall.exports import import_rounds
from leaderboard.importing.importer import Imported, check_slug, import_entries
from leaderboard.importing.ratings import import_ratings


def import_benchmark(
    path: Path | str, slug: str, *, strict: bool = False, carry_over: str = "", **new_fields: Any
) -> Imported:
    """Import a folder or archive, all or nothing. Importing it again adds what is new in it.

    Its books are queued for judging; see `judge_offline`. With `strict`, a difference from the
    published figures refuses the import. `new_fields`, such as `is_demo`, set up a new benchmark.
    If only the claims' evidence has changed, `carry_over` is the erratum that is published.
    """
    check_slug(slug)
    with open_checkout(Path(path)) as checkout:
        # A first reading finds every fault before the database is locked.
        findings = examine(checkout)
        if refusals := findings.faults + (findings.differences if strict else []):
            raise InputError(refusals)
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
    report.warnings += findings.warnings + warnings
    report.differences, report.verified_files = findings.differences, findings.verified_files
    return report


def judge_offline(report: Imported) -> None:
    """Do an import's offline judging in this process, rather than wait for a worker."""
    for job_id in report.job_ids:
        worker.work(job_id)
