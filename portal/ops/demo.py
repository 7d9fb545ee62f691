"""The invented benchmark that a first start loads."""

from pathlib import Path

from judging.models import Benchmark, FormerSlug
from leaderboard.importing import import_benchmark, judge_offline

SLUG = "demo"
FOLDER = Path(__file__).parent / "demo_benchmark"


def load_demo() -> None:
    """Import the demo, once, and judge it now so that the first visitor finds a full board."""
    was_renamed_or_deleted = FormerSlug.objects.filter(slug=SLUG).exists()
    if was_renamed_or_deleted or Benchmark.objects.filter(slug=SLUG).exists():
        return
    judge_offline(import_benchmark(FOLDER, SLUG, is_demo=True, auto_publish=True))
