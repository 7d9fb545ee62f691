"""What the two import commands share: options for a new benchmark, and the closing summary."""

from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from judging.core.humanize import counted
from judging.models import Benchmark
from leaderboard import boards
from leaderboard.importing.importer import Imported


def add_benchmark_options(parser: ArgumentParser) -> None:
    parser.add_argument("--slug", required=True, help="the benchmark's short name, used in URLs")
    parser.add_argument("--name", help="a new benchmark's title")
    parser.add_argument(
        "--visibility", choices=Benchmark.Visibility.values, help="who can see a new benchmark"
    )


def benchmark_fields(options: dict[str, Any]) -> dict[str, Any]:
    return {field: options[field] for field in ("name", "visibility") if options[field]}


def summarise(report: Imported) -> Iterator[str]:
    benchmark = report.benchmark
    yield from (f"Warning: {warning}" for warning in report.warnings)
    yield (
        f"{'Created' if report.is_new else 'Found'} {benchmark.slug} ({benchmark.visibility}), at "
        f"/b/{benchmark.slug}/. Entries: {report.added} added, {report.updated} updated, "
        f"{report.unchanged} unchanged. Judge records: {report.records} added."
    )
    if report.is_erratum:
        yield (
            f"Released {report.claim_set} with the new evidence. Its verdicts are carried over, "
            f"and marked as not judged again: /b/{benchmark.slug}/versions/"
        )
    if report.credited:
        yield f"Set from CITATION.cff or the licence file: {', '.join(report.credited)}."
    if report.ratings:
        yield report.ratings
    yield from (f"Difference: {difference}" for difference in report.differences)
    if report.differences:
        found = counted(len(report.differences), "difference")
        yield f"{found} from the published files. The boards show the recomputed figures."
    elif report.verified_files:
        compared = counted(report.verified_files, "published file")
        yield f"Recomputed from the votes: no difference from {compared}."
    for (judge, state), count in report.paid_jobs.items():
        yield f"Paid judging by {judge}: {counted(count, 'job')} {state}. See the dashboard."
    released = boards.released_boards(benchmark)
    if not released:
        yield (
            "No board yet, since a sealed benchmark has no preview. "
            f"Give it a judge: claimboard add_judge ... --official-for {benchmark.slug}"
        )
    for position, board in enumerate(boards.by_precedence(released)):
        size = counted(board.entry_count, "entry", "entries")
        yield f"Board {board.judge.name}: {size}{'' if position else ', shown first'}."
