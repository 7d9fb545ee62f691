"""Where a team may experiment, and how much. None of this touches its quota of submissions."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import Sum

from judging import claimsets
from judging.core.errors import Conflict
from judging.core.formats.text import MEGABYTE, describe_size
from judging.core.humanize import counted
from judging.models import Benchmark
from leaderboard.models import Team
from leaderboard.models.experiments import Experiment, ExperimentBook, ExperimentResult

MOST_BOOKS = 100


def why_none(benchmark: Benchmark) -> str:
    """Why the benchmark takes no experiments now, or "" if it does."""
    if not benchmark.has_books:
        return f"{benchmark.name} is a board of tasks. Experiments are for benchmarks of books."
    if benchmark.is_sealed:
        return (
            f"{benchmark.name} is sealed, so it has no experiments: they would reveal its claims."
        )
    if not benchmark.has_teams:
        return f"{benchmark.name} has no teams, so it has no experiments. Add a document instead."
    if benchmark.is_archived:
        return f"{benchmark.name} is archived and no longer accepts experiments."
    if claimsets.current(benchmark) is None:
        return f"{benchmark.name} accepts experiments once its claims are released."
    return ""


def require_open(benchmark: Benchmark) -> None:
    if cause := why_none(benchmark):
        raise Conflict(cause)


@dataclass(frozen=True)
class Usage:
    team: str
    experiments: int
    most_experiments: int
    bytes: int
    most_bytes: int

    def require_room(self, *, experiments: int, size: int) -> None:
        """Call with the team locked."""
        if experiments and self.experiments + experiments > self.most_experiments:
            raise Conflict(
                f"{self.team} has reached the limit of "
                f"{counted(self.most_experiments, 'experiment')} on this benchmark. "
                "Delete one to make room."
            )
        if self.bytes + size > self.most_bytes:
            raise Conflict(
                f"This takes {describe_size(size)}, and the experiments of {self.team} on this "
                f"benchmark already take {describe_size(self.bytes)}. The limit is "
                f"{describe_size(self.most_bytes)}. Delete some to make room."
            )


def usage_of(team: Team, benchmark: Benchmark) -> Usage:
    own = Experiment.objects.filter(team=team.pk, benchmark=benchmark)
    stored = (
        ExperimentBook.objects.filter(experiment__in=own),
        ExperimentResult.objects.filter(experiment__in=own),
    )
    return Usage(
        team.name,
        own.count(),
        settings.CLAIMBOARD_EXPERIMENTS_PER_TEAM,
        sum(each.aggregate(total=Sum("size", default=0))["total"] for each in stored),
        settings.CLAIMBOARD_EXPERIMENT_STORAGE_MB * MEGABYTE,
    )
