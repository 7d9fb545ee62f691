"""What the import commands print."""

from collections.abc import Iterator

from leaderboard import boards
from leaderboard.core.verify import counted
from leaderboard.importing.importer import Imported


def summarise(report: Imported) -> Iterator[str]:
    benchmark = report.benchmark
    yield from (f"Warning: {warning}" for warning in report.warnings)
    yield (
        f"{'Created' if report.is_new else 'Found'} {benchmark.slug} ({benchmark.visibility}), at "
        f"/b/{benchmark.slug}/. Entries: {report.added} added, {report.updated} updated, "
        f"{report.unchanged} unchanged. Judge records: {report.records} added."
    )
    yield from (f"Difference: {difference}" for difference in report.differences)
    if report.differences:
        found = counted(len(report.differences), "difference")
        yield f"{found} from the published files. The boards show what the votes give."
    elif report.verified_files:
        compared = counted(report.verified_files, "published file")
        yield f"Recomputed from the votes: no difference from {compared}."
    for position, board in enumerate(boards.by_precedence(boards.released_boards(benchmark))):
        size = counted(board.entry_count, "entry", "entries")
        yield f"Board {board.judge.name}: {size}{'' if position else ', shown first'}."
