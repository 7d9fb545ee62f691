from django.db import models

from judging.models.benchmarks import ClaimSet
from judging.models.books import Book
from judging.models.judges import Judge


class Job(models.Model):
    """The work of judging some books, usually one entry's, under one judge and claim set."""

    class State(models.TextChoices):
        WAITING = "waiting"  # for approval of paid judging
        RUNNING = "running"
        PAUSED = "paused"
        DONE = "done"
        CANCELLED = "cancelled"

    class Priority(models.IntegerChoices):
        SUBMISSION = 0
        BACKGROUND = 1  # imports and judging again
        SECOND_OPINION = 2  # no submission waits for it
        STATEMENTS = 3  # it checks statements for precision, and has no books or cells

    class Pause(models.TextChoices):
        JOB = "job"  # a fault in its own books or claims, or its own cap
        MONTH_CAP = "month_cap"
        PROVIDER = "provider"  # an outage, or the key, quota or model
        NEW_MODEL = "new_model"  # another model answers under the judge's model name

    UNFINISHED = (State.WAITING, State.RUNNING, State.PAUSED)
    # The jobs that workers serve. A job that waits for its provider sends an occasional request.
    ACTIVE = models.Q(state=State.RUNNING) | models.Q(state=State.PAUSED, pause_kind=Pause.PROVIDER)

    judge = models.ForeignKey(Judge, models.PROTECT, related_name="jobs")
    # The imported judge that `judge` has taken over from. The verdicts are stored under it.
    continues = models.ForeignKey(Judge, models.PROTECT, null=True, blank=True, related_name="+")
    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="jobs")
    books = models.ManyToManyField(Book, related_name="jobs")
    state = models.CharField(max_length=10, choices=State, db_index=True)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.SUBMISSION)
    # Within a priority the lowest turn is served first; it rises as the job is served.
    turn = models.PositiveSmallIntegerField(default=0)
    served = models.PositiveIntegerField(default=0)

    pause_kind = models.CharField(max_length=10, choices=Pause, blank=True)
    pause_reason = models.TextField(blank=True)
    # For maintainers only, because a provider's message may quote a claim.
    pause_detail = models.TextField(blank=True)

    spent_usd = models.DecimalField(max_digits=14, decimal_places=8, default=0)
    spent_tokens = models.PositiveBigIntegerField(default=0)  # if the model has no price

    # Run by the process that opened it, as `score` does, and left alone by workers.
    is_local = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    approved_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"job {self.pk}"

    @property
    def board_judge_id(self) -> int:
        """The judge that its verdicts are stored under."""
        return self.continues_id or self.judge_id

    @staticmethod
    def on_board_of(judge: Judge) -> models.Q:
        """The jobs that judge claims, and whose `board_judge_id` is this judge's."""
        own = models.Q(continues=None, judge=judge, priority__lt=Job.Priority.STATEMENTS)
        return models.Q(continues=judge) | own

    @property
    def is_second_opinion(self) -> bool:
        return self.priority == self.Priority.SECOND_OPINION

    @property
    def checks_statements(self) -> bool:
        return self.priority == self.Priority.STATEMENTS

    @property
    def is_optional(self) -> bool:
        """Whether no submission waits for it."""
        return self.is_second_opinion or self.checks_statements

    @property
    def resumes_by_itself(self) -> bool:
        return self.state == self.State.PAUSED and self.pause_kind == self.Pause.PROVIDER
