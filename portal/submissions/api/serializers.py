"""The shapes of the submission API's requests and responses, for its schema."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import (
    BooleanField,
    CharField,
    FloatField,
    IntegerField,
    ListField,
    UUIDField,
)

from leaderboard.core.uploads.metadata import NAME_FIELDS, RUN_FIELDS
from leaderboard.display.corrections import CorrectionSerializer
from leaderboard.display.rows import RowSerializer, interval_field
from portal.submissions.progress import MAX_REASON


def _optional_text(help_text: str | None = None) -> CharField:
    return CharField(required=False, allow_blank=True, help_text=help_text)


def _by_run(example: str) -> ListField:
    help_text = f"Repeat once for each run, such as {example}; blank where unknown."
    return ListField(child=CharField(allow_blank=True), required=False, help_text=help_text)


def _texts(help_text: str | None = None) -> ListField:
    return ListField(child=CharField(), help_text=help_text)


class UploadSerializer(serializers.Serializer[Any]):
    """A field that is given replaces the same key of metadata.yaml."""

    files = ListField(
        child=serializers.FileField(),
        help_text="The books, metadata.yaml, prompts and trajectories, or one archive of them. "
        "For a task board, the harness's result files, or archives of them.",
    )
    system_name = _optional_text("Required, here or in metadata.yaml.")
    version = _optional_text()
    model = _optional_text()
    effort = _optional_text()
    environment_mode = _optional_text()
    track = _optional_text("frozen-brief or custom.")
    submitted_by = _optional_text()
    contact = _optional_text("Never public.")
    notes = _optional_text()
    tags = _optional_text("With commas between them. Only your team sees them.")
    model_cost = _by_run("12.50")
    warehouse_cost = _by_run("0.80")
    tokens = _by_run("1.2M")
    seconds = _by_run("1h 20m")
    team = _optional_text("Which of your teams submits; if you have no team, a name for a new one.")
    registration = _optional_text("The id of your team's open registration that this fills.")
    keep_private = BooleanField(required=False)
    files_are = _optional_text("`runs` or `pages`: if each file is a book, or they are joined.")
    entry = _optional_text("Task boards: which entry of the files; `all` if they are runs of one.")
    entry_by = _optional_text("Task boards: the columns that tell entries apart, with commas.")
    missing_as_fail = BooleanField(
        required=False, help_text="Task boards: count a missing or blank result as a failure."
    )


class ProblemSerializer(serializers.Serializer[Any]):
    cause = CharField()
    file = CharField(allow_blank=True)
    place = CharField(allow_blank=True, help_text="A line or a field.")


class RefusalSerializer(serializers.Serializer[Any]):
    detail = CharField()
    problems = ProblemSerializer(many=True, required=False, help_text="Each error in the input.")


class ReasonSerializer(serializers.Serializer[Any]):
    reason = CharField(required=False, allow_blank=True, default="", max_length=MAX_REASON)


class CorrectingSerializer(ReasonSerializer):
    """Send only the keys to change. A maintainer must give a reason."""

    keep_private = BooleanField(required=False, help_text="For the team, before publication.")
    tags = ListField(child=CharField(), required=False, help_text="For the team, at any time.")
    private_metadata = serializers.DictField(required=False, help_text="Replaces all its keys.")

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        texts = {key: _optional_text() for key in (*NAME_FIELDS, "track", "notes")}
        figures = {
            key: ListField(child=FloatField(allow_null=True), required=False) for key in RUN_FIELDS
        }
        return {**texts, **figures, **super().get_fields()}


class SubmissionRowSerializer(RowSerializer):
    """A row of the board. It has no rank while the submission is withdrawn or rejected."""

    rank = IntegerField(allow_null=True, help_text="If unpublished, the rank it would have.")
    rank_range = ListField(child=IntegerField(), min_length=2, max_length=2, allow_null=True)


class UnderstoodBookSerializer(serializers.Serializer[Any]):
    run = IntegerField()
    file = CharField()
    words = IntegerField()
    bytes = IntegerField()
    sources = ListField(child=CharField(), required=False, help_text="What it was made from.")
    markdown = CharField(required=False, help_text="The text of a converted or joined book.")


class UnderstoodResultsSerializer(serializers.Serializer[Any]):
    runs = IntegerField()
    tasks = IntegerField()
    files = _texts()
    summary = _texts("What was understood, in plain lines.")


class UnderstoodSerializer(serializers.Serializer[Any]):
    team = CharField()
    books = UnderstoodBookSerializer(many=True)
    results = UnderstoodResultsSerializer(required=False, help_text="On a task board only.")
    metadata_file = CharField(allow_blank=True)
    metadata = serializers.DictField()
    prompts = _texts()
    trajectories = _texts()
    warnings = _texts()
    obstacle = CharField(
        allow_blank=True, help_text="Why the team cannot submit now; blank if it can."
    )


class SubmittedBookSerializer(serializers.Serializer[Any]):
    run = IntegerField()
    label = CharField()  # type: ignore[assignment]
    sha256 = CharField(allow_blank=True)
    verdicts = serializers.DictField(
        child=CharField(), help_text="Verdicts so far, by claim id. Empty on a sealed benchmark."
    )


class ProgressSerializer(serializers.Serializer[Any]):
    done = IntegerField(help_text="Cells decided.")
    total = IntegerField()
    ahead = IntegerField(help_text="Jobs ahead of this one in the queue.")
    seconds_left = IntegerField(allow_null=True)


class FlagSerializer(serializers.Serializer[Any]):
    kind = CharField()
    detail = CharField()
    is_open = BooleanField()


class SubmissionSerializer(serializers.Serializer[Any]):
    id = UUIDField()
    benchmark = CharField()
    url = CharField(help_text="The URL of the submission's page.")
    status = CharField(
        help_text="waiting, judging, paused, judged, published, rejected or withdrawn."
    )
    reason = CharField(allow_blank=True, help_text="Why the submission has that status.")
    created_at = serializers.DateTimeField()
    keep_private = BooleanField()
    registration = UUIDField(
        allow_null=True, help_text="The one that it filled. Null for staff while it is blind."
    )
    metadata = serializers.DictField(allow_null=True, help_text="Null for staff while it is blind.")
    tags = ListField(child=CharField(), required=False, help_text="For its team only.")
    private_metadata = serializers.DictField(required=False, help_text="For its team only.")
    corrections = CorrectionSerializer(many=True, help_text="Of its metadata, oldest first.")
    withdrawn_by = CharField(
        allow_null=True, help_text="The email of the member who withdrew it, or `a closed account`."
    )
    deleted_at = serializers.DateTimeField(allow_null=True)
    judge = CharField(allow_null=True, help_text="The official judge, else offline.")
    progress = ProgressSerializer(allow_null=True, help_text="Null unless judging is unfinished.")
    warnings = _texts("Empty for staff until the submitter is revealed.")
    understood = _texts("On a task board, how the results were read. Private, like `warnings`.")
    score = SubmissionRowSerializer(allow_null=True)
    books = SubmittedBookSerializer(many=True)
    flags = FlagSerializer(many=True, required=False, help_text="For maintainers only.")


class ListedSubmissionSerializer(serializers.Serializer[Any]):
    id = UUIDField()
    team = CharField()
    system_name = CharField()
    state = CharField(help_text="received, published, rejected or withdrawn.")
    created_at = serializers.DateTimeField()


class QuotaSerializer(serializers.Serializer[Any]):
    team = CharField()
    limit = IntegerField(help_text="Submissions allowed in `days` days; 0 for no limit.")
    days = IntegerField()
    used = IntegerField()
    next_slot_at = serializers.DateTimeField(
        allow_null=True, help_text="When a used slot is next freed. Others may be free already."
    )
    obstacle = CharField(allow_blank=True)


class AwaitingRecordSerializer(serializers.Serializer[Any]):
    id = UUIDField()
    state = CharField()
    created_at = serializers.DateTimeField()
    judge = CharField(allow_null=True, help_text="The judge whose record it lacks.")


class OwnSubmissionsSerializer(serializers.Serializer[Any]):
    kind = CharField(help_text="What the benchmark takes: books, or the results of tasks.")
    closed = CharField(allow_blank=True, help_text="Why nobody can submit now; blank if open.")
    quotas = QuotaSerializer(many=True)
    submissions = ListedSubmissionSerializer(many=True)
    awaiting_record = AwaitingRecordSerializer(
        many=True, required=False, help_text="For maintainers only, from all teams."
    )


class PointSerializer(serializers.Serializer[Any]):
    kind = CharField(help_text="required, forbidden or trap.")
    text = CharField()
    found = BooleanField(allow_null=True)
    quotes = _texts()


class MissSerializer(serializers.Serializer[Any]):
    claim = CharField()
    text = CharField(allow_blank=True)
    verdict = CharField()
    points = PointSerializer(many=True)


class ScoredBookSerializer(serializers.Serializer[Any]):
    run = IntegerField()
    label = CharField()  # type: ignore[assignment]
    file = CharField(allow_blank=True)
    recall = FloatField()
    missed = MissSerializer(many=True, allow_null=True, help_text="Null on a sealed benchmark.")


class ChangeSerializer(serializers.Serializer[Any]):
    submission = UUIDField(help_text="The earlier submission or experiment.")
    kind = CharField(help_text="submission or experiment.")
    is_baseline = BooleanField()
    delta = FloatField(help_text="The change in mean recall.")
    ci95 = interval_field()
    resolved = BooleanField()
    gained = _texts("Claims that more runs solve now.")
    lost = _texts()
    advice = CharField(allow_blank=True, help_text="If unresolved, what gap could be resolved.")


class FixSerializer(serializers.Serializer[Any]):
    name = CharField(help_text="A claim's id, or a stratum and its group.")
    finding = CharField(allow_blank=True)
    text = CharField(allow_blank=True)
    points = FloatField(help_text="What mean recall would gain if every run solved it.")


class AdviceSerializer(serializers.Serializer[Any]):
    kind = CharField(help_text="some_runs, near_misses, contradictions, rivals or strata.")
    title = CharField()
    count = IntegerField()
    points = FloatField(allow_null=True, help_text="For all of this kind. Null for strata.")
    first = FixSerializer(many=True)


class ScorecardClaimSetSerializer(serializers.Serializer[Any]):
    version = IntegerField()
    digest = CharField()


class ScorecardSerializer(serializers.Serializer[Any]):
    submission = UUIDField()
    benchmark = CharField()
    judge = CharField()
    is_preview = BooleanField()
    claim_set = ScorecardClaimSetSerializer()
    score = SubmissionRowSerializer()
    entries = IntegerField(help_text="Entries on the board, including this one.")
    since_last = ChangeSerializer(allow_null=True)
    next_fixes = AdviceSerializer(many=True)
    books = ScoredBookSerializer(many=True)
