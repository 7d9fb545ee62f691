from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from judging.core.humanize import listed
from leaderboard.core.graded_tasks.options import Options
from leaderboard.importing.command import add_benchmark_options, benchmark_fields, summarise
from leaderboard.importing.results import import_graded, plan_import, read_paths


class Command(BaseCommand):
    help = (
        "Build a board from tasks graded elsewhere: Terminal-Bench and Harbor folders, Inspect "
        "logs, SWE-bench reports, tau-bench trajectories, ADE-bench's results.tsv, or tables with "
        "the columns entry, item and result. After an error, nothing is imported. Safe to repeat."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", type=Path, nargs="+", metavar="PATH", help="a file or a folder")
        add_benchmark_options(parser)
        add("--entry", default="", metavar="NAME", help="names the entry where the files don't")
        add(
            "--entry-by",
            nargs="+",
            action="extend",
            default=[],
            metavar="COLUMN",
            help="only these columns tell entries apart",
        )
        add(
            "--cluster-by",
            default="",
            metavar="COLUMN",
            help="resample these groups of tasks whole",
        )
        add("--max-score", default="", metavar="X", help="a number, or the name of a column")
        add("--pass-mark", default="", help="the lowest score that passes, such as 0.7 or 70%%")
        add(
            "--scorer", default="", metavar="NAME", help="which score to read, if there are several"
        )
        add(
            "--partial",
            choices=("skip", "fail"),
            default="",
            help="leave out an entry that ran only some tasks, or count its gaps as failures",
        )
        add(
            "--blank-as-fail",
            action="store_true",
            help="count a blank or missing result as a failure, rather than refuse the table",
        )
        add("--replace", action="store_true", help="correct an earlier import; the board says so")
        add("--reason", default="", help="with --replace, the reason that the board shows")
        add("--dry-run", action="store_true", help="say what was understood, and store nothing")

    def handle(self, *args: Any, **options: Any) -> None:
        slug, replace = options["slug"], options["replace"]
        same = ("pass_mark", "max_score", "cluster_by", "scorer", "entry", "entry_by", "partial")
        chosen = Options(
            **{key: options[key] for key in same}, blank_fails=options["blank_as_fail"]
        )
        tasks = read_paths(options["files"], slug, chosen, replace=replace)
        self.stdout.write("\n".join([*tasks.summary, *(f"Warning: {w}" for w in tasks.warnings)]))
        if options["dry_run"]:
            if replaced := plan_import(tasks, slug, replace=replace).replaced:
                self.stdout.write(f"This would replace the results of {listed(replaced)}.")
            self.stdout.write("This was a dry run, so nothing was imported.")
            return
        self.stdout.flush()
        report = import_graded(
            tasks, slug, replace=replace, reason=options["reason"], **benchmark_fields(options)
        )
        report.warnings = [each for each in report.warnings if each not in tasks.warnings]
        self.stdout.write("\n".join(summarise(report)))
        if report.replaced:
            self.stdout.write(
                f"Replaced the results of {listed(report.replaced)}. The board says so."
            )
