"""A team's own results for a task board: reading them for the board, and storing them."""

import zipfile
from dataclasses import replace
from tempfile import SpooledTemporaryFile

from judging import benchmarks
from judging.core.errors import Conflict
from judging.core.formats.text import MEGABYTE
from judging.models import Benchmark
from leaderboard import entries
from leaderboard.boards import first_board
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.results import GradedEntry
from leaderboard.importing.records import store_record
from leaderboard.importing.results import judging_of, options_for
from leaderboard.models import Attachment, Entry
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.parse_results import Choices, ResultReading, survey_results
from portal.submissions.upload.unpack import Part


def survey(benchmark: Benchmark, files: FileList, choices: Choices) -> ResultReading:
    return survey_results(files, _options(benchmark), choices)


def _options(benchmark: Benchmark) -> Options:
    return replace(options_for(benchmark, Options()), are_items_secret=benchmark.is_sealed)


def keep_files(entry: Entry, parts: list[Part]) -> None:
    """As one attachment, since a harness may write a file for each trial."""
    if len(parts) == 1:
        entries.add_attachment(entry, Attachment.Kind.RESULTS, parts[0].path, parts[0].open())
    elif parts:
        with SpooledTemporaryFile(MEGABYTE) as packed:
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for part in parts:
                    with archive.open(part.path, "w") as member:
                        member.writelines(part.chunks())
            entries.add_attachment(entry, Attachment.Kind.RESULTS, "results.zip", packed)


def score(entry: Entry, graded: GradedEntry) -> None:
    """Store the results, which were read for `entry.benchmark` as it was loaded."""
    benchmarks.lock(entry.benchmark)
    now, board = Benchmark.objects.get(pk=entry.benchmark_id), first_board(entry.benchmark)
    if board is None or _options(now) != _options(entry.benchmark):
        raise Conflict("The board's scale has just changed. Check the results and submit again.")
    store_record(entry, board, judging_of(graded))
