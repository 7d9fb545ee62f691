from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from judging import benchmarks
from judging.core.errors import Conflict, Refusal
from judging.core.humanize import counted
from leaderboard.access import OPERATOR
from portal.hosting import deletion


class Command(BaseCommand):
    help = (
        "Delete a benchmark with its claims, entries, books and votes. "
        "One that has another team's submission can only be archived, in its settings."
    )
    requires_system_checks = []  # they would load every page of the site

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--yes", action="store_true", help="confirm; it cannot be undone")

    def handle(self, *, slug: str, yes: bool, **_: Any) -> None:
        benchmark = benchmarks.find(slug)
        if cause := deletion.obstacle(benchmark, OPERATOR):
            raise Conflict(cause)
        what = f"{benchmark.name} and its {counted(benchmark.entries.count(), 'submission')}"
        if not yes:
            raise Refusal(f"This would delete {what} for good. To do it, add --yes.")
        deletion.delete_benchmark(benchmark, OPERATOR)
        self.stdout.write(f"Deleted {what}.")
