"""An entry with a known judge, and people who rate samples of it."""

from judging.core.verdicts import Outcome
from leaderboard import labelling
from leaderboard.access import OPERATOR, Viewer
from leaderboard.human_recall import sampling
from leaderboard.importing import import_benchmark
from leaderboard.models import HumanRecall
from tests.support.checkouts import write_checkout


def import_kilns(folder, slug="kilns"):
    """Its judge calls 8 of alpha's 12 cells correct. Beta has no books."""
    return import_benchmark(write_checkout(folder / "checkout"), slug).benchmark


def draw(benchmark, margin=0.0, slug="alpha"):
    return sampling.draw_round(benchmark, OPERATOR, [benchmark.entries.get(slug=slug)], margin)


def rate(cells, user, correct=("K-1",)):
    for cell in cells:
        value = Outcome.CORRECT if cell.claim.code in correct else Outcome.MISSING
        labelling.add_label(cell, Viewer(user), value, note="a private note")


def totals(benchmark, slug="alpha", version=1):
    found = HumanRecall.objects.filter(entry__benchmark=benchmark, entry__slug=slug)
    return found.filter(claim_set__version=version).values_list("totals", flat=True).first()
