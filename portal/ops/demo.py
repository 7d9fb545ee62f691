"""The invented benchmark that a first start loads."""

from pathlib import Path

from leaderboard.importing import import_benchmark

from judging import worker
from judging.models import Benchmark, Job

SLUG = "demo"
FOLDER = Path(__file__).parent / "demo_benchmark"


def load_demo() -> None:
    """Import the demo, once, and judge it now so that the first visitor finds a full board."""
    if Benchmark.objects.filter(slug=SLUG).exists():
        return
    import_benchmark(FOLDER, SLUG, is_demo=True)
    for job in Job.objects.filter(claim_set__benchmark__slug=SLUG):
        worker.work(job.pk)
