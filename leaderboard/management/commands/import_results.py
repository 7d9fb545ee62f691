from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from leaderboard.importing import import_results
from leaderboard.importing.command import add_benchmark_options, benchmark_fields, summarise


class Command(BaseCommand):
    help = (
        "Build a board from tasks graded elsewhere: tables with the columns entry, run, item and "
        "result, or ADE-bench's results.tsv. After an error, nothing is imported. Safe to repeat."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="CSV or TSV")
        add_benchmark_options(parser)
        parser.add_argument(
            "--pass-mark", default="", help="the lowest score that passes, such as 0.7 or 70%%"
        )
        parser.add_argument(
            "--blank-as-fail",
            action="store_true",
            help="count a blank or missing result as a failure, rather than refuse the table",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        report = import_results(
            options["files"],
            options["slug"],
            pass_mark=options["pass_mark"],
            blank_fails=options["blank_as_fail"],
            **benchmark_fields(options),
        )
        self.stdout.write("\n".join(summarise(report)))
