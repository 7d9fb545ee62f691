import json
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from judging import benchmarks, calibration, claimsets, cli
from judging.calibration import Calibration
from judging.core.agreement import Agreement
from judging.core.errors import Conflict
from judging.judges import find_judge
from judging.models import Benchmark, ClaimSet, Judge
from judging.models.calibration import Label
from leaderboard import labelling
from leaderboard.access import OPERATOR
from leaderboard.boards import released_boards
from leaderboard.checks import run as checks
from leaderboard.core.stats.scoring import percent
from leaderboard.judge_study import running


class Command(BaseCommand):
    help = "Measure a judge against people's ratings. Rated cells with no verdict are judged first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--benchmark", required=True, metavar="SLUG")
        parser.add_argument("--judge", required=True, metavar="NAME")
        parser.add_argument(
            "--labels",
            type=Path,
            metavar="CSV",
            help="import these ratings and measure against them; default: every stored rating",
        )
        parser.add_argument("--rater", default="", metavar="NAME", help="for rows with no rater")
        parser.add_argument(
            "--restore-withdrawn", action="store_true", help="also import withdrawn ratings again"
        )
        parser.add_argument(
            "--allow-copies", action="store_true", help="also import a rater who repeats another"
        )
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")
        parser.add_argument("--yes", action="store_true", help="don't ask before paid judging")

    def handle(self, *args: Any, **options: Any) -> None:
        benchmark, judge = benchmarks.find(options["benchmark"]), find_judge(options["judge"])
        claim_set = _claims_judged_by(judge, benchmark)
        raters = calibration.raters_of(self._labels(claim_set, options))
        for first, second in calibration.likely_copies(raters):
            self._tell(
                f"Warning: raters {first.number} and {second.number} have nearly the same ratings. "
                "If they are one person, withdraw one of them on the Ratings page."
            )
        if warning := checks.prompt_warning(judge.prompt, benchmark):
            self._tell(warning)

        work = calibration.outstanding(claim_set, judge, calibration.labelled_cells(raters))
        cli.confirm(work.estimate, yes=options["yes"])
        running.include(benchmark, judge)
        cli.finish(work)

        measured = calibration.calibrate(judge, raters)
        if measured.agreement is None:
            raise Conflict(f"No rated cell has a verdict from {judge}: {_why_unjudged(judge)}.")
        if measured.unjudged:
            self._tell(f"Rated cells left out: {measured.unjudged:,} ({_why_unjudged(judge)}).")
        if options["json"]:
            figures = {"judge": judge.name, **_as_json(measured, measured.agreement)}
            self.stdout.write(json.dumps(figures, indent=2))
        else:
            self.stdout.write("\n".join(_as_text(judge, measured, measured.agreement)))

    def _labels(self, claim_set: ClaimSet, options: dict[str, Any]) -> list[Label]:
        path: Path | None = options["labels"]
        if path is None:
            labels = list(Label.objects.counted().filter(claim__listings__claim_set=claim_set))
            if not labels:
                raise Conflict("No cell has a rating yet. Give --labels, or rate a sample first.")
            return labels
        data = cli.read_file(path)
        asked = {name: options[name] for name in ("rater", "restore_withdrawn", "allow_copies")}
        read = labelling.import_labels(claim_set, OPERATOR, data, str(path), **asked)
        said = [str(read)]
        if read.withdrawn:
            said.append("To count the withdrawn ratings again, add --restore-withdrawn.")
        if read.copies:
            said.append("If they are different people, add --allow-copies.")
        if not read.labels:
            raise Conflict(" ".join(said))
        self._tell(" ".join(said))
        return read.labels

    def _tell(self, sentence: str) -> None:
        self.stderr.write(sentence, style_func=str)


def _claims_judged_by(judge: Judge, benchmark: Benchmark) -> ClaimSet:
    """An imported judge stays on the version that its records were made for."""
    if judge.is_imported:
        for board in released_boards(benchmark):
            if board.judge == judge:
                return board.claim_set
    return claimsets.require_current(benchmark)


def _why_unjudged(judge: Judge) -> str:
    if judge.is_imported:
        return "its records do not cover those cells, and an imported judge cannot be run"
    return (
        "the book or claim was removed, the judge gave no answer, "
        "or judging is paused or waits for approval"
    )


def _figures(agreement: Agreement) -> dict[str, Any]:
    return {
        "kappa": None if agreement.kappa is None else round(agreement.kappa, 3),
        "kappa_ci95": agreement.kappa_ci95 and [round(end, 3) for end in agreement.kappa_ci95],
        "cells": agreement.cells,
        "raw_agreement": percent(agreement.raw),
    }


def _as_json(measured: Calibration, agreement: Agreement) -> dict[str, Any]:
    return _figures(agreement) | {
        "false_correct": agreement.only_second_correct,
        "false_misses": agreement.only_first_correct,
        "confusion": agreement.confusion,
        "split_cells": measured.split,
        "split_disagreements": measured.split_disagreements,
        "unjudged_cells": measured.unjudged,
        "raters": len(measured.raters),
        "by_rater": [{"rater": number, **_figures(each)} for number, each in measured.by_rater],
        "between_raters": [
            {"raters": [first, second], **_figures(each)}
            for first, second, each in measured.between_raters
        ],
    }


def _sentence(agreement: Agreement) -> str:
    kappa = "undefined" if agreement.kappa is None else f"{agreement.kappa:.3f}"
    if agreement.kappa_ci95:
        low, high = agreement.kappa_ci95
        kappa += f" (95% interval {low:.3f} to {high:.3f})"
    return f"kappa {kappa}, raw agreement {percent(agreement.raw)}%, {agreement.cells:,} cells"


def _as_text(judge: Judge, measured: Calibration, agreement: Agreement) -> Iterator[str]:
    yield f"{judge}: {_sentence(agreement)}"
    yield (
        f"Correct for the judge but not for the raters: {agreement.only_second_correct:,}. "
        f"Correct for the raters but not for the judge: {agreement.only_first_correct:,}."
    )
    if measured.split is not None:
        yield (
            f"The judge's votes were split on {measured.split:,} of the cells, "
            f"including {measured.split_disagreements:,} where it disagrees with the raters."
        )
    yield ""
    yield "rating \\ judge" + "".join(f"{value:>14}" for value in agreement.confusion)
    for label, counts in agreement.confusion.items():
        yield f"{label:14}" + "".join(f"{count:14,}" for count in counts.values())
    if measured.by_rater:
        yield ""
    for first, second, each in measured.between_raters:
        yield f"Raters {first} and {second}: {_sentence(each)}"
    for number, each in measured.by_rater:
        yield f"Rater {number} and the judge: {_sentence(each)}"
