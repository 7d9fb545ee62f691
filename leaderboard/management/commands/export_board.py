from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand
from django.http import Http404

from judging import benchmarks
from judging.core.errors import InputError
from judging.core.humanize import counted
from judging.models import Benchmark
from leaderboard.access import OPERATOR, Viewer
from leaderboard.boards import board_or_404, released_boards
from leaderboard.core.export_format.packing import save
from leaderboard.exporting import Export
from leaderboard.exporting.into_checkout import export_into, summarise
from leaderboard.ledger import record
from leaderboard.ledger.site_keys import site_keys


class Command(BaseCommand):
    help = "Write a board's published entries as files that anyone can check with `verify`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the benchmark")
        folder = parser.add_argument("folder", type=Path, help="a new or empty folder, or NAME.zip")
        folder.required = False  # with nargs="?", no option could come before it
        parser.add_argument(
            "--into",
            type=Path,
            metavar="CHECKOUT",
            help="in place of a folder: add the new entries and records to this checkout",
        )
        parser.add_argument(
            "--judge",
            default="",
            help="default: the board shown first; with --into, the checkout's judges",
        )
        parser.add_argument("--claims-version", default="", help="default: the judge's newest")
        parser.add_argument(
            "--confidential",
            action="store_true",
            help="for a sealed benchmark, also write its claims, books and votes",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if (options["folder"] is None) == (options["into"] is None):
            raise InputError("Give either a new folder or --into CHECKOUT.")
        benchmark = benchmarks.find(options["slug"])
        is_for_public = benchmark.is_sealed and not options["confidential"]
        if options["into"] is None:
            self.write_new(benchmark, options, is_for_public=is_for_public)
        elif is_for_public:
            raise InputError(
                "The benchmark is sealed, and --into writes its books and votes. "
                "If the checkout is kept private, add --confidential."
            )
        else:
            asked = options["judge"], options["claims_version"]
            report = export_into(benchmark, options["into"], *asked)
            self.stdout.write("\n".join(summarise(report, options["into"])))
        if not is_for_public and benchmark.visibility != benchmark.Visibility.PUBLIC:
            self.stdout.write(f"The benchmark is {benchmark.visibility}: keep these files private.")

    def write_new(
        self, benchmark: Benchmark, options: dict[str, Any], *, is_for_public: bool
    ) -> None:
        try:
            asked = options["judge"], options["claims_version"]
            board = board_or_404(released_boards(benchmark), *asked)
        except Http404 as error:
            raise InputError(str(error)) from None
        record.start(benchmark)
        export = Export(board, Viewer() if is_for_public else OPERATOR)
        save(export.files(), options["folder"])
        entries = counted(len(export.rows), "entry", "entries")
        self.stdout.write(f"Wrote {entries} of {benchmark} ({board}) to {options['folder']}.")
        if not site_keys():
            self.stderr.write("The export is unsigned, because this site has no signing key.")
        if is_for_public:
            self.stdout.write(
                "The benchmark is sealed, so this export has figures, labels and hashes only. "
                "Add --confidential for its claims, books and votes."
            )
