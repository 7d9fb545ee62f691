from argparse import ArgumentParser
from collections import Counter
from typing import Any

from django.core.management.base import BaseCommand

from judging.core.errors import Refusal
from portal.ops import drift
from portal.ops.drift import human_recall, precision, scores
from portal.ops.empty_site import EMPTY_WARNING, is_empty


class Command(BaseCommand):
    help = (
        "Check the books' hashes and recompute verdicts, scores and ranks. Exits 1 if any differ."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--rebuild", action="store_true", help="first recompute and store every figure and rank"
        )

    def handle(self, *, rebuild: bool, **_: Any) -> None:
        if rebuild:
            scores.rebuild()
            human_recall.rebuild()
            precision.rebuild()
        counts: Counter[str] = Counter(books=0)
        found = 0
        for difference in drift.differences(counts):
            self.stdout.write(difference)
            found += 1
        checked = ", ".join(f"{kind}: {count:,}" for kind, count in counts.items())
        if found:
            raise Refusal(f"Differences: {found:,} ({checked}).")
        self.stdout.write(f"Nothing has drifted ({checked}).")
        if is_empty():
            self.stderr.write(EMPTY_WARNING)
