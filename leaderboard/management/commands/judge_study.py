import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from judging import benchmarks, calibration, claimsets, cli
from judging.core.errors import Conflict, InputError
from judging.core.humanize import counted
from judging.judges import find_judge
from judging.models import ClaimSet, Judge
from leaderboard.access import OPERATOR
from leaderboard.checks import run as checks
from leaderboard.judge_study import importing, report, running
from leaderboard.judge_study.study import Study


class Command(BaseCommand):
    help = "Compare judges on the rated cells: run them on only those cells, or import their votes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--benchmark", required=True, metavar="SLUG")
        parser.add_argument(
            "--votes",
            type=Path,
            metavar="CSV",
            help="import these votes: a row for each cell, and a column for each configuration",
        )
        parser.add_argument(
            "--costs", type=Path, metavar="CSV", help="import what the configurations cost"
        )
        parser.add_argument(
            "--replies",
            action="extend",
            nargs="+",
            type=Path,
            default=[],
            metavar="PATH",
            help="import the passages and reasoning behind the votes: .jsonl files, or folders",
        )
        parser.add_argument(
            "--judge",
            action="extend",
            nargs="+",
            default=[],
            metavar="NAME",
            help="compare these, and first run them on the rated cells that they lack",
        )
        parser.add_argument(
            "--baseline",
            default="",
            metavar="NAME",
            help="the judge that differences are from; default: that of the first board",
        )
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")
        parser.add_argument("--yes", action="store_true", help="don't ask before paid judging")

    def handle(self, *args: Any, **options: Any) -> None:
        claim_set = claimsets.require_current(benchmarks.find(options["benchmark"]))
        votes, costs = _read(options["votes"]), _read(options["costs"])
        paths = [file for path in options["replies"] for file in _reply_files(path)]
        # One at a time: a whole study's replies are hundreds of megabytes.
        replies = ((cli.read_file(path), str(path)) for path in paths) if paths else None
        imported = importing.import_files(
            claim_set, OPERATOR, votes=votes, costs=costs, replies=replies
        )
        self._tell(str(imported))

        before, names, baseline = Study(claim_set), options["judge"], options["baseline"]
        configurations = {each.name: each.source for each in before.contenders if not each.judge}
        judges = [
            _judge(name, before) for name in dict.fromkeys(names) if name not in configurations
        ]
        if baseline and baseline not in names:
            before.find(baseline)  # a typing mistake must show before anything is paid for
        faults = self._run(claim_set, judges, yes=options["yes"])

        if not configurations.keys() & names:
            in_file = imported.configurations
            names = [*names, *(name for name, each in configurations.items() if each in in_file)]
        study = Study(claim_set, [*names, baseline] if names and baseline else names)
        if not study.grid.judged.any():
            nothing = "No judge has a verdict on a rated cell. Give --votes or --judge."
            raise Conflict("\n".join(faults) or nothing)
        self._report(study, baseline or study.usual_baseline(), as_json=options["json"])
        if faults:
            raise Conflict("\n".join(faults))

    def _run(self, claim_set: ClaimSet, judges: list[Judge], *, yes: bool) -> list[str]:
        """A judge that fails does not stop the others. Returns why each one failed."""
        work = running.plan(claim_set, judges)
        for each in work:
            self._tell(checks.prompt_warning(each.judge.prompt, claim_set.benchmark))
            if each.estimate and len(work) > 1:
                self._tell(f"{each.judge}: {each.estimate}.")
        cli.confirm(calibration.total_estimate(work), yes=yes)
        faults = []
        for each in work:
            running.include(claim_set.benchmark, each.judge)
            try:
                cli.finish(each)
            except Conflict as fault:
                faults.append(f"{each.judge}: {fault}")
        return faults

    def _report(self, study: Study, baseline: str, *, as_json: bool) -> None:
        if partial := sum(not judged.all() for judged in study.grid.judged):
            self._tell(
                f"Some of the {len(study.cells):,} rated cells have no verdict from "
                f"{counted(partial, 'judge')}. Kappas on different cells are not comparable, "
                "so use the paired differences."
            )
        if as_json:
            self.stdout.write(json.dumps(report.as_json(study, baseline), indent=2))
        else:
            self.stdout.write("\n".join(report.as_text(study, baseline)))

    def _tell(self, sentence: str) -> None:
        if sentence:
            self.stderr.write(sentence, style_func=str)


def _read(path: Path | None) -> importing.File | None:
    return (cli.read_file(path), str(path)) if path else None


def _reply_files(path: Path) -> list[Path]:
    if found := sorted(path.rglob("[!.]*.jsonl")) if path.is_dir() else [path]:
        return found
    raise InputError("This folder has no .jsonl file.", file=str(path))


def _judge(name: str, study: Study) -> Judge:
    try:
        return find_judge(name)
    except InputError as error:
        imported = ", ".join(each.name for each in study.contenders if not each.judge)
        raise InputError(f"{error} Imported: {imported}." if imported else str(error)) from None
