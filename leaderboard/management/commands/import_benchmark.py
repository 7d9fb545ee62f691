from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from judging.core.formats.claimsheets.reading import Choices
from judging.core.humanize import counted
from leaderboard.importing import import_benchmark, judge_offline
from leaderboard.importing.checkouts import preview_benchmark
from leaderboard.importing.command import add_benchmark_options, benchmark_fields, summarise
from leaderboard.importing.importer import check_slug


class Command(BaseCommand):
    help = (
        "Load claims, entries and judge records from a folder or archive in NovaMart's layout, "
        "or claims from a spreadsheet. "
        "After an error, nothing is imported. Run it again to add what is new in the folder."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            type=Path,
            help="a folder, .zip or .tar.gz with claims/; or an Excel or CSV sheet",
        )
        add_benchmark_options(parser)
        parser.add_argument(
            "--dry-run", action="store_true", help="say how the files are read, and import nothing"
        )
        parser.add_argument(
            "--strict",
            action="store_true",
            help="import nothing if a published figure or hash differs",
        )
        parser.add_argument(
            "--carry-over",
            default="",
            metavar="ERRATUM",
            help="if only the claims' evidence has changed: publish this erratum, and keep the "
            "verdicts, marked as not judged again",
        )
        parser.add_argument(
            "--no-wait",
            action="store_true",
            help="leave the offline judging of the books to the site's workers",
        )
        parser.add_argument("--sheet", default="", help="the workbook's sheet that has the claims")
        parser.add_argument(
            "--text-column",
            default="",
            metavar="COLUMN",
            help="the heading or letter of the column that has the claims",
        )
        parser.add_argument(
            "--heading-row", type=int, metavar="N", help="the row that has the headings; 0 for none"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        choices = Choices(options["sheet"], options["heading_row"], options["text_column"])
        if options["dry_run"]:
            check_slug(options["slug"])
            for line in preview_benchmark(
                options["path"], strict=options["strict"], choices=choices
            ):
                self.stdout.write(line)
            self.stdout.write("Nothing was imported, because of --dry-run.")
            return
        report = import_benchmark(
            options["path"],
            options["slug"],
            strict=options["strict"],
            carry_over=options["carry_over"],
            choices=choices,
            tell=self.stdout.write,
            **benchmark_fields(options),
        )
        if report.job_ids and options["no_wait"]:
            self.stdout.write(f"Queued {counted(len(report.job_ids), 'job')} for the workers.")
        elif report.job_ids:
            self.stdout.write("Imported. Judging offline now. After Ctrl-C, a worker finishes it.")
            judge_offline(report)
        self.stdout.write("\n".join(summarise(report)))
