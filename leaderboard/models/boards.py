from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.db import models

from judging.core.verdicts import Outcome
from judging.models import Benchmark, ClaimSet, Job, Judge
from leaderboard.core.stats.measures import Measures, Rules, Tallies
from leaderboard.core.stats.ranks import Standing
from leaderboard.core.stats.scoring import Tally
from leaderboard.models.entries import Entry
from leaderboard.models.human_recall import HumanRecall
from leaderboard.models.takeovers import Takeover

OUTCOME_LETTERS = {
    Outcome.CORRECT: "c",
    Outcome.PARTIAL: "p",
    Outcome.MISSING: "m",
    Outcome.CONTRADICTED: "x",
}
_LETTER_OUTCOMES = {letter: outcome for outcome, letter in OUTCOME_LETTERS.items()}
# A score's fields that have a value for every claim. Lists of entries leave them unread.
BULKY = ("letters", "counts", "shares", "clusters")


class GradedCell(NamedTuple):
    outcome: Outcome
    share: float


class Board(models.Model):
    """One benchmark's entries under one claim-set version and one judge."""

    class SecondOpinion(models.TextChoices):
        ONCE = "once"  # or stopped
        STANDING = "standing"  # it also judges each new submission

    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="boards")
    judge = models.ForeignKey(Judge, models.PROTECT, related_name="boards")
    is_official = models.BooleanField(default=False)
    # Becomes official once every published entry that has books is judged on it.
    is_successor = models.BooleanField(default=False)
    # A maintainer chose to show it first.
    is_chosen = models.BooleanField(default=False)
    # Set if its verdicts are a check on those that count: see `workflow.second_opinion`.
    second_opinion = models.CharField(max_length=8, choices=SecondOpinion, blank=True, default="")
    # It was made for a second opinion, so it never counts and is never shown first.
    is_only_second_opinion = models.BooleanField(default=False)
    # The date of the latest record that was imported to it.
    judged_on = models.DateField(null=True, blank=True)
    entry_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["claim_set", "judge"], name="unique_board"),
            *(
                models.UniqueConstraint(
                    fields=["claim_set"], condition=models.Q(**{flag: True}), name=f"one_{flag}"
                )
                for flag in ("is_official", "is_successor", "is_chosen")
            ),
        ]

    def __str__(self) -> str:
        return f"{self.judge}, {self.claim_set}"

    @property
    def runner(self) -> Judge:
        """The judge that is asked for new verdicts: its own, or the one that took over from it."""
        if self.judge.is_imported:
            takeovers = Takeover.objects.active().filter(benchmark=self.claim_set.benchmark_id)
            if takeover := takeovers.filter(imported=self.judge).select_related("judge").first():
                return takeover.judge
        return self.judge

    @cached_property
    def human_recall_totals(self) -> dict[UUID, dict[str, Any]]:
        return HumanRecall.totals_on(self.claim_set_id)

    @property
    def has_carried_cells(self) -> bool:
        carried = self.scores.filter(is_listed=True, carried_cells__gt=0)
        return self.claim_set.version > 1 and carried.exists()

    @property
    def jobs(self) -> models.QuerySet[Job]:
        return self.claim_set.jobs.filter(Job.on_board_of(self.judge), is_local=False)


class FirstBoard(models.Model):
    """The board that a benchmark's maintainers last knew to be shown first."""

    benchmark = models.OneToOneField(Benchmark, models.CASCADE, related_name="+")
    judge_name = models.CharField(max_length=200)
    version = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.judge_name}, version {self.version}"


class Score(models.Model):
    """An entry's figures on a board, as shares from 0 to 1. Derived, so it can be rebuilt."""

    class Basis(models.TextChoices):
        REVIEWED = "reviewed"
        JUDGE = "judge"  # without rulings, except on cells that the judge did not answer

    board = models.ForeignKey(Board, models.CASCADE, related_name="scores", db_index=False)
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="scores")
    basis = models.CharField(max_length=10, choices=Basis)

    # The mean, its interval, `run_recalls` and `counts` are of the measure that ranks the board.
    # That is recall (the pass rate), unless a task board ranks by the mean score.
    mean_recall = models.FloatField()
    ci_low = models.FloatField()
    ci_high = models.FloatField()
    pass_all = models.FloatField()
    pass_any = models.FloatField()
    run_recalls = models.JSONField()
    # In claim id order: the parts of `tally`, and for each run a letter per claim.
    counts = models.JSONField()
    scale = models.PositiveIntegerField(default=1)
    clusters = models.JSONField(null=True, blank=True)
    letters = models.JSONField()

    # Of tasks with scores: both measures, whichever ranks. There is no pass rate without a mark.
    mean_score = models.FloatField(null=True, blank=True)
    mean_score_ci95 = models.JSONField(null=True, blank=True)
    pass_rate = models.FloatField(null=True, blank=True)
    pass_rate_ci95 = models.JSONField(null=True, blank=True)
    shares = models.JSONField(null=True, blank=True)  # for each run, each task's score
    # Of any tasks: how many each run solved.
    run_solved = models.JSONField(null=True, blank=True)

    contradictions = models.PositiveIntegerField()
    split_cells = models.PositiveIntegerField()
    raised = models.PositiveIntegerField()
    lowered = models.PositiveIntegerField()
    carried_cells = models.PositiveIntegerField(default=0)  # see `Verdict.is_carried`
    # On an imported judge's board, "here" if a judge that took over decided every cell, and
    # "both" if it decided some, as after an erratum. Otherwise blank.
    continued = models.CharField(max_length=4, blank=True, default="")
    # None if the votes do not have the data for it. This is not the same as zero.
    pass_recalls = models.JSONField(null=True, blank=True)
    evidence_coverage = models.FloatField(null=True, blank=True)
    trap_rate = models.FloatField(null=True, blank=True)

    # Whether the entry is published, and its standing among those that are.
    is_listed = models.BooleanField(default=False)
    ahead = models.PositiveIntegerField(default=0)
    better = models.PositiveIntegerField(default=0)
    worse = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["board", "basis", "entry"], name="unique_score")
        ]
        indexes = [
            models.Index(
                fields=["board", "basis", "ahead"],
                condition=models.Q(is_listed=True),
                name="listed_scores",
            )
        ]

    def __str__(self) -> str:
        return f"score {self.pk}"

    @property
    def tally(self) -> Tally:
        return Tally(self.counts, len(self.run_recalls), self.scale, self.clusters)

    @property
    def by_score(self) -> bool:
        return self.scale > 1

    @property
    def has_pass_rate(self) -> bool:
        return self.mean_score is None or self.pass_rate is not None

    @property
    def unranked(self) -> tuple[float, list[float]] | None:
        """The mean and the interval of the measure that does not rank, if it has both."""
        if self.mean_score is None or self.pass_rate is None:
            return None
        if self.by_score:
            return self.pass_rate, self.pass_rate_ci95 or []
        return self.mean_score, self.mean_score_ci95 or []

    @property
    def passed(self) -> list[list[bool]]:
        return [[each is Outcome.CORRECT for each in run] for run in self.outcomes]

    @property
    def tallies(self) -> Tallies:
        """Of each measure, whichever ranks."""
        if self.mean_score is None:
            return {"mean_recall": self.tally}
        rules = Rules(self.has_pass_rate, self.by_score, self.clusters)
        return Measures(self.passed, self.shares, rules).tallies

    @property
    def judged_where(self) -> str:
        """One of "here", "elsewhere" and "both"."""
        return self.continued or ("elsewhere" if self.board.judge.is_imported else "here")

    @property
    def standing(self) -> Standing:
        return Standing(self.ahead, self.better, self.worse)

    @property
    def rank_range(self) -> tuple[int, int]:
        """Valid only for a listed score."""
        return self.standing.rank_range(self.board.entry_count)

    @property
    def runs_sorted(self) -> list[float]:
        return sorted(self.run_recalls, reverse=True)

    @property
    def run_spread(self) -> float | None:
        return _spread(self.run_recalls)

    @property
    def run_band(self) -> tuple[float, float]:
        """What is drawn around the runs: pass^k to any-run, or the lowest score to the highest."""
        if self.by_score:
            return min(self.run_recalls), max(self.run_recalls)
        return self.pass_all, self.pass_any

    @property
    def pass_spread(self) -> float | None:
        return _spread(self.pass_recalls or [])

    @property
    def outcomes(self) -> list[list[Outcome]]:
        """For each run, the outcome of each claim in id order."""
        return [[_LETTER_OUTCOMES[letter] for letter in run] for run in self.letters]

    def results_on(self, position: int) -> list[Outcome] | list[GradedCell]:
        """Each run's outcome on one claim, with the task's score if it has one."""
        outcomes = [_LETTER_OUTCOMES[run[position]] for run in self.letters]
        if not self.shares:
            return outcomes
        return list(map(GradedCell, outcomes, (run[position] for run in self.shares)))


def _spread(shares: list[float]) -> float | None:
    return max(shares) - min(shares) if len(shares) > 1 else None
