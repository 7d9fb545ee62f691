import json
import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from judging import answering_models, benchmarks, claimsets, cli, jobs, scratch_books, sources
from judging.core.errors import Conflict, InputError
from judging.costs import estimates
from judging.judges import OFFLINE, find_judge
from judging.models import Benchmark, Book, ClaimSet, Judge
from leaderboard.core.uploads.local_books import read_local_books
from leaderboard.core.uploads.pages import PAGES, RUNS
from leaderboard.display import since_baseline
from leaderboard.precision import local_check
from leaderboard.scores import local_report
from leaderboard.scores.baseline import read_baseline

REGRESSION = 3  # the exit status


class Command(BaseCommand):
    help = "Score local books, one for each run, with no server. Nothing is added to a board."
    requires_system_checks = []  # they would load every page of the site

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="BOOK", help="Markdown, Word or HTML")
        add("--files-are", choices=[RUNS, PAGES], help="each file is a book, or they are joined")
        add("--benchmark", required=True, metavar="SLUG", dest="slug")
        add("--judge", default=OFFLINE, metavar="NAME", help="from add_judge (default: offline)")
        add("--precision", action="store_true", help="also check a sample of statements")
        add("--sources", type=Path, metavar="PACK", help="from pack_sources, for --precision")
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
        with_precision, pack_file = options.get("precision"), options.get("sources")
        if pack_file and not with_precision:
            raise InputError("--sources is used only with --precision.")
        if with_precision and not judge.is_paid:
            raise InputError("--precision needs an LLM judge. Name one with --judge NAME.")
        earlier = baseline and read_baseline(Path(baseline), local_report.heading(claim_set, judge))
        read = read_local_books(paths, options.get("files_are") or "")
        for name in (name for name, text in read if not text):
            self.stderr.write(f"{name} is empty.")
        texts = [text for _, text in read]
        # Only paid votes are worth keeping for another run.
        fresh = options["fresh"] or not judge.is_paid
        by_text = {
            t: scratch_books.scratch_book(benchmark, t, fresh=fresh) for t in dict.fromkeys(texts)
        }
        books = list(by_text.values())
        named = [(name, by_text[text]) for name, text in read]
        with ExitStack() as cleanup:
            if not judge.is_paid:
                cleanup.callback(scratch_books.discard, books)
            scratch = local_check.scratch_setup(benchmark, judge, books, pack_file)
            setup = cleanup.enter_context(scratch) if with_precision else None
            statements = setup.statements.count() if setup else 0
            self._judge(claim_set, judge, books, statements, yes=options["yes"])
            report = local_report.report(claim_set, judge, named)
            if setup:
                report |= local_check.check(setup, named)
            if warning := answering_models.warning_for(judge, benchmark, books):
                self.stderr.write(warning)
        if earlier:
            report |= since_baseline.compare([b["verdicts"] for b in report["books"]], earlier)
        self.stdout.write(json.dumps(report, indent=2) if as_json else local_report.as_text(report))
        if earlier:
            # With --json the report goes to a file, and the log of a CI job should still say why.
            log = self.stderr if as_json else self.stdout
            log.write(f"\n{since_baseline.as_text(report)}", style_func=str)
            if must_hold and report["baseline"]["is_regression"]:
                sys.exit(REGRESSION)

    def _judge(
        self, claim_set: ClaimSet, judge: Judge, books: list[Book], statements: int, *, yes: bool
    ) -> None:
        scratch_books.ask_again(books, judge)
        estimate = estimates.for_books(claim_set, judge, books)
        if judge.is_paid and estimate is None:
            self.stderr.write("These books were judged before. To judge them again, add --fresh.")
        if checking := estimates.for_statements(judge, statements):
            estimate = estimate + checking if estimate else checking
        cli.confirm(estimate, yes=yes)
        cli.run(jobs.open_job(claim_set, judge, books, approved=True, is_local=True))
