"""`fill_site.py COUNT`: add COUNT entries and a second judge to the imported benchmark `large`.

The added entries have Entry, Book, Run and Score rows with true figures and ranks, but no book
text, verdicts or votes. Importing those would take minutes, and no list of entries reads them.
"""

import os
import random
import sys
from dataclasses import asdict
from datetime import timedelta

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
django.setup()

from django.db import connection  # noqa: E402
from django.utils import timezone  # noqa: E402

from judging.models import Benchmark, Book, Judge  # noqa: E402
from leaderboard import boards  # noqa: E402
from leaderboard.core.stats import ranks, scoring  # noqa: E402
from leaderboard.models import Entry, Run, Score  # noqa: E402

RUNS = 3
draw = random.Random(0)


def add_entries(benchmark, count):
    now = timezone.now()
    entries = Entry.objects.bulk_create(
        Entry(
            benchmark=benchmark,
            slug=f"added-{n}",
            system_name=f"System {draw.getrandbits(40):x}",
            version=f"1.{n % 30}",
            model=f"model-{n // 4}",
            total_cost=round(draw.uniform(1, 900), 2),
            date=now.date() - timedelta(days=draw.randrange(700)),
            state=Entry.State.PUBLISHED,
            is_imported=True,
            **dict.fromkeys(("checked_at", "review_closed_at", "unsealed_at", "published_at"), now),
        )
        for n in range(count)
    )
    runs = [(entry, number) for entry in entries for number in range(1, RUNS + 1)]
    books = Book.objects.bulk_create(
        Book(benchmark=benchmark, label=f"{entry.slug}-{number}") for entry, number in runs
    )
    Run.objects.bulk_create(
        Run(entry=entry, number=number, book=book)
        for (entry, number), book in zip(runs, books, strict=True)
    )
    return entries


def store_scores(board, letters):
    """`letters` has, for each entry's id, a string of outcomes for each run."""
    solved = [
        {f"{at:06}": [c == "c" for c in cells] for at, cells in enumerate(zip(*runs, strict=True))}
        for runs in letters.values()
    ]
    tallies = [scoring.Tally.of(each) for each in solved]
    scores = []
    for entry_id, each, tally, standing in zip(
        letters, solved, tallies, ranks.standings(tallies), strict=True
    ):
        fields = asdict(scoring.figures(each)) | asdict(standing)
        fields["ci_low"], fields["ci_high"] = fields.pop("ci95")
        fields |= {"counts": tally.counts, "letters": letters[entry_id], "is_listed": True}
        fields |= {"raised": 0, "lowered": 0, "split_cells": 0}
        fields["contradictions"] = "".join(letters[entry_id]).count("x")
        scores += [Score(board=board, entry_id=entry_id, basis=b, **fields) for b in Score.Basis]
    board.scores.all().delete()
    Score.objects.bulk_create(scores, batch_size=1_000)
    board.entry_count = len(letters)
    board.save()


def invented_runs(hardness):
    skill = draw.uniform(0.25, 0.8)
    return [
        "".join("c" if draw.random() < skill - hard else draw.choice("pmmx") for hard in hardness)
        for _ in range(RUNS)
    ]


def judged_again(runs):
    return ["".join(c if draw.random() < 0.8 else draw.choice("cpm") for c in run) for run in runs]


benchmark = Benchmark.objects.get(slug="large")
first = boards.first_board(benchmark)
hardness = [draw.uniform(-0.4, 0.4) for _ in first.claim_set.claims]
letters = dict(boards.listed_scores(first).values_list("entry_id", "letters"))
letters |= {entry.pk: invented_runs(hardness) for entry in add_entries(benchmark, int(sys.argv[1]))}
first.is_chosen = True
store_scores(first, letters)
# The second judge lacks a tenth of the entries, so its board lists them as absent.
judge = Judge.objects.create(name="second", kind=Judge.Kind.IMPORTED, passes=1)
again = {pk: judged_again(runs) for n, (pk, runs) in enumerate(letters.items()) if n % 10 != 9}
store_scores(boards.ensure_board(first.claim_set, judge), again)
connection.cursor().execute("ANALYZE")
