import json
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from judging import answering_models, benchmarks, claimsets, cli, jobs, scratch_books, sources
from judging.core.errors import Conflict, InputError, Problem, collecting
from judging.core.formats.text import MAX_BOOK_BYTES, check_book_size, decode_book, decode_text
from judging.costs import estimates
from judging.judges import OFFLINE, find_judge
from judging.models import Benchmark, Book, ClaimSet, Judge
from leaderboard.display import since_baseline
from leaderboard.scores import local_report
from leaderboard.scores.baseline import read_baseline

REGRESSION = 3  # the exit status


class Command(BaseCommand):
    help = "Score local books, one for each run, with no server. Nothing is added to a board."
    requires_system_checks = []  # they would load every page of the site

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="BOOK")
        add("--benchmark", required=True, metavar="SLUG", dest="slug")
        add("--judge", default=OFFLINE, metavar="NAME", help="from add_judge (default: offline)")
        add("--json", action="store_true", dest="as_json")
        add("--yes", action="store_true", help="do not ask before paid judging")
        add("--fresh", action="store_true", help="ignore the votes of earlier runs")
        add("--baseline", type=Path, metavar="EARLIER.json", help="compare with an earlier --json")
        add(
            "--fail-on-regression",
            action="store_true",
            help=f"exit with {REGRESSION} if the loss since the baseline is resolved",
        )

    def handle(self, *, paths: list[Path], slug: str, as_json: bool, **options: Any) -> None:
        baseline, must_hold = options.get("baseline"), options.get("fail_on_regression")
        if must_hold and not baseline:
            raise InputError("--fail-on-regression needs --baseline EARLIER.json to compare with.")
        benchmark = benchmarks.find(slug)
        if benchmark.kind != Benchmark.Kind.BOOKS:
            raise Conflict(f"{benchmark.name} is graded elsewhere, so it has no claims to judge.")
        claim_set = claimsets.require_current(benchmark)
        judge = find_judge(options["judge"])
        judge.require_runnable()
        sources.require_for(claim_set, judge)
        earlier = baseline and read_baseline(Path(baseline), local_report.heading(claim_set, judge))
        texts = self._read_books(paths)
        # Only paid votes are worth keeping for another run.
        fresh = options["fresh"] or not judge.is_paid
        by_text = {
            t: scratch_books.scratch_book(benchmark, t, fresh=fresh) for t in dict.fromkeys(texts)
        }
        books = list(by_text.values())
        try:
            self._judge(claim_set, judge, books, yes=options["yes"])
            if warning := answering_models.warning_for(judge, benchmark, books):
                self.stderr.write(warning)
            named = [(str(path), by_text[text]) for path, text in zip(paths, texts, strict=True)]
            report = local_report.report(claim_set, judge, named)
        finally:
            if not judge.is_paid:
                scratch_books.discard(books)
        if earlier:
            report |= since_baseline.compare([b["verdicts"] for b in report["books"]], earlier)
        self.stdout.write(json.dumps(report, indent=2) if as_json else local_report.as_text(report))
        if earlier:
            # With --json the report goes to a file, and the log of a CI job should still say why.
            log = self.stderr if as_json else self.stdout
            log.write(f"\n{since_baseline.as_text(report)}", style_func=str)
            if must_hold and report["baseline"]["is_regression"]:
                sys.exit(REGRESSION)

    def _judge(self, claim_set: ClaimSet, judge: Judge, books: list[Book], *, yes: bool) -> None:
        scratch_books.ask_again(books, judge)
        estimate = estimates.for_books(claim_set, judge, books)
        if judge.is_paid and estimate is None:
            self.stderr.write("These books were judged before. To judge them again, add --fresh.")
        cli.confirm(estimate, yes=yes)
        cli.run(jobs.open_job(claim_set, judge, books, approved=True, is_local=True))

    def _read_books(self, paths: Sequence[Path]) -> list[str]:
        texts: list[str] = []
        problems: list[Problem] = []
        for path in paths:
            with collecting(problems):
                texts.append(_read_book(path))
                if not texts[-1]:
                    self.stderr.write(f"{path} is empty.")
        if problems:
            raise InputError(problems)
        return texts


def _read_book(path: Path) -> str:
    """Read a book like an upload, except that an empty book is scored instead of refused."""
    name = str(path)
    if path.is_dir():
        raise InputError(f"This is a folder. Name the books in it, as in {path}/*.md.", file=name)
    try:
        check_book_size(path.stat().st_size, name)
        with path.open("rb") as stream:
            data = stream.read(MAX_BOOK_BYTES + 1)
    except OSError as error:
        raise InputError(f"This file cannot be read: {error.strerror}.", file=name) from None
    return decode_book(data, name) if decode_text(data, name).strip() else ""
