import uuid
from decimal import Decimal
from functools import cached_property
from typing import Self

from django.db import models

from judging.core.claims import ClaimSpec, TaggedClaim
from judging.models.base import WriteOnce
from judging.models.judges import Judge


class BenchmarkQuerySet(models.QuerySet["Benchmark"]):
    def named(self, slug: str) -> Self:
        """By its URL name, or by one that it had before."""
        renamed = FormerSlug.objects.filter(slug=slug).values("benchmark")
        return self.filter(models.Q(slug=slug) | models.Q(pk__in=renamed))


class Benchmark(models.Model):
    class Visibility(models.TextChoices):
        PUBLIC = "public"
        SEALED = "sealed"
        PRIVATE = "private"

    class Kind(models.TextChoices):
        BOOKS = "books"
        TASKS = "tasks"  # graded elsewhere

    class RankedBy(models.TextChoices):
        PASS_RATE = "pass_rate"
        MEAN_SCORE = "mean_score"

    class Registering(models.TextChoices):
        OFF = "off"
        OFFERED = "offered"
        REQUIRED = "required"

    slug = models.SlugField(max_length=80, unique=True)
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.BOOKS)
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.PUBLIC)
    is_demo = models.BooleanField(default=False)
    is_archived = models.BooleanField(default=False)
    # Whether teams may upload their own results to a benchmark of tasks.
    accepts_results = models.BooleanField(default=False)

    description = models.TextField(blank=True)
    brief = models.TextField(blank=True)
    links = models.JSONField(default=list, blank=True)  # [{"title", "url"}]
    licence = models.CharField(max_length=200, blank=True)
    citation = models.TextField(blank=True)
    # By tag: {"description": text, "groups": {group: text}}. It applies to every version.
    strata_descriptions = models.JSONField(default=dict, blank=True)

    # Of graded tasks. `cluster_by` names the tag whose groups are resampled whole.
    cluster_by = models.CharField(max_length=200, blank=True, default="")
    has_pass_mark = models.BooleanField(default=True)
    # The options of `import_results` that the board was built with; later results use them too.
    pass_mark = models.CharField(max_length=200, blank=True, default="")
    max_score = models.CharField(max_length=200, blank=True, default="")  # "" if no scores are kept
    scorer = models.CharField(max_length=200, blank=True, default="")
    # The maintainer's choice. Without a pass mark, the mean score ranks whatever this says.
    ranked_by = models.CharField(max_length=10, choices=RankedBy, default=RankedBy.PASS_RATE)

    run_count = models.PositiveSmallIntegerField(default=3)
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    quota_submissions = models.PositiveIntegerField(default=5)
    quota_days = models.PositiveIntegerField(default=7)
    appeal_limit = models.PositiveIntegerField(default=5)
    registration = models.CharField(max_length=10, choices=Registering, default=Registering.OFF)
    registration_days = models.PositiveIntegerField(default=14)  # from registering to uploading
    auto_publish = models.BooleanField(default=False)
    canary = models.CharField(max_length=200, blank=True)
    # Only a private benchmark may change these three. See `portal.hosting.in_house.preset`.
    has_teams = models.BooleanField(default=True)
    flags_hold = models.BooleanField(default=True)
    auto_release = models.BooleanField(default=False)

    # Chosen at set-up. The first release makes it official; after that, see `Board.is_official`.
    first_judge = models.ForeignKey(Judge, models.PROTECT, null=True, blank=True, related_name="+")
    needs_approval = models.BooleanField(default=True)
    job_cap_usd = models.DecimalField(max_digits=10, decimal_places=2, default=Decimal(50))
    month_cap_usd = models.DecimalField(max_digits=10, decimal_places=2, default=Decimal(500))
    # For models with no known price.
    job_cap_tokens = models.PositiveBigIntegerField(default=50_000_000)
    month_cap_tokens = models.PositiveBigIntegerField(default=500_000_000)
    # What one team's uploads may cost in a month, including those that it withdraws.
    team_cap_usd = models.DecimalField(max_digits=10, decimal_places=2, default=Decimal(100))
    team_cap_tokens = models.PositiveBigIntegerField(default=100_000_000)
    # Set by site maintainers: the highest monthly caps, and the paid judges that it may use.
    ceiling_usd = models.DecimalField(max_digits=10, decimal_places=2, default=Decimal(500))
    ceiling_tokens = models.PositiveBigIntegerField(default=500_000_000)
    allowed_judges = models.ManyToManyField(Judge, blank=True, related_name="allowed_for")

    # Replaced whenever anything that the public sees changes; cached pages are keyed by it.
    revision = models.UUIDField(default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = BenchmarkQuerySet.as_manager()

    class Meta:
        ordering = ["is_archived", "is_demo", "name", "slug"]

    def __str__(self) -> str:
        return self.slug

    @property
    def is_sealed(self) -> bool:
        return self.visibility == self.Visibility.SEALED

    @property
    def has_books(self) -> bool:
        return self.kind == self.Kind.BOOKS

    @property
    def takes_uploads(self) -> bool:
        return self.has_books or self.accepts_results

    @property
    def takes_registrations(self) -> bool:
        return self.registration != self.Registering.OFF and self.has_teams and self.takes_uploads

    @property
    def requires_registration(self) -> bool:
        return self.takes_registrations and self.registration == self.Registering.REQUIRED


class FormerSlug(models.Model):
    """A URL name that a benchmark had. If that benchmark was deleted, another may take the name."""

    slug = models.SlugField(max_length=80, unique=True)
    benchmark = models.ForeignKey(Benchmark, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.slug


class Claim(WriteOnce):
    """Only what a judge reads, so that versions share unchanged claims and their verdicts."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="claims")
    code = models.CharField(max_length=200)
    digest = models.CharField(max_length=64)
    text = models.TextField(blank=True)
    points = models.JSONField(default=list)
    forbidden = models.JSONField(default=list)
    traps = models.JSONField(default=list)
    rubric = models.TextField(blank=True)
    evidence = models.JSONField(default=list)
    # Tells apart claims that differ only in a key that a protocol file sends, such as `scope`.
    variant = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["benchmark", "code", "digest", "variant"], name="unique_claim"
            )
        ]

    def __str__(self) -> str:
        return self.code

    @property
    def spec(self) -> ClaimSpec:
        return ClaimSpec(
            code=self.code,
            text=self.text,
            points=tuple(self.points),
            forbidden=tuple(self.forbidden),
            traps=tuple(self.traps),
            rubric=self.rubric,
            evidence=tuple(self.evidence),
        )


class ClaimSet(models.Model):
    """One version of a benchmark's claims. It is a draft, for staff only, until released."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="claim_sets")
    version = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    # Over the claims' sources. Empty while it lacks any, as a version from 1.0.0 does.
    source_digest = models.CharField(max_length=64, blank=True)
    erratum = models.TextField(blank=True)
    strata = models.JSONField(default=list)  # the tags that results are broken down by
    estate = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    released_at = models.DateTimeField(null=True, blank=True)
    # A discarded draft is kept only because its jobs, and their spending, refer to it.
    discarded_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["benchmark", "version"],
                condition=models.Q(discarded_at=None),
                name="unique_claim_set",
            )
        ]

    def __str__(self) -> str:
        return f"version {self.version}"

    @cached_property
    def listing(self) -> list["ListedClaim"]:
        """The claims in id order, sorted here because databases collate differently."""
        listed = self.listed_claims.select_related("claim")
        return sorted(listed, key=lambda item: item.claim.code)

    @property
    def claims(self) -> list[Claim]:
        return [item.claim for item in self.listing]

    @property
    def tagged(self) -> list[TaggedClaim]:
        return [item.tagged for item in self.listing]

    @cached_property
    def tags(self) -> dict[str, dict[str, str]]:
        return dict(sorted(self.listed_claims.values_list("claim__code", "tags")))


class ListedClaim(WriteOnce):
    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="listed_claims")
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="listings")
    tags = models.JSONField(default=dict)
    extras = models.JSONField(default=dict)
    source = models.TextField(blank=True)  # see judging.core.formats.claimsource

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["claim_set", "claim"], name="unique_listed_claim")
        ]

    @property
    def tagged(self) -> TaggedClaim:
        return TaggedClaim(self.claim.spec, self.tags, self.extras, self.source)
