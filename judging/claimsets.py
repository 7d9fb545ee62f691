"""Drafting, releasing and checking versions of a benchmark's claims."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from judging import audit, benchmarks, jobs
from judging.core.claims import TaggedClaim, claim_set_digest
from judging.core.errors import Conflict, InputError
from judging.models import Benchmark, Claim, ClaimSet, ListedClaim


def current(benchmark: Benchmark) -> ClaimSet | None:
    """The latest released version."""
    return benchmark.claim_sets.filter(released_at__isnull=False).order_by("version").last()


def require_current(benchmark: Benchmark) -> ClaimSet:
    claim_set = current(benchmark)
    if claim_set is None:
        raise Conflict(f"{benchmark.name} has not released its claims yet.")
    return claim_set


def open_draft(benchmark: Benchmark) -> ClaimSet | None:
    return benchmark.claim_sets.filter(released_at=None, discarded_at=None).first()


@transaction.atomic
def draft(
    benchmark: Benchmark,
    claims: Sequence[TaggedClaim],
    *,
    strata: Sequence[str],
    estate: dict[str, list[str]] | None = None,
    erratum: str = "",
    version: int | None = None,
) -> ClaimSet:
    """Create the next version's draft, replacing any earlier one. Unchanged claims are shared."""
    if not claims:
        raise InputError("A version needs at least one claim.")
    benchmarks.lock(benchmark)
    discard_draft(benchmark)
    latest = current(benchmark)
    claim_set = ClaimSet.objects.create(
        benchmark=benchmark,
        version=version or (latest.version + 1 if latest else 1),
        digest=claim_set_digest((claim.spec for claim in claims), estate),
        strata=list(strata),
        estate=estate or None,
        erratum=erratum,
    )
    Claim.objects.bulk_create(
        (Claim(benchmark=benchmark, digest=c.spec.digest, **asdict(c.spec)) for c in claims),
        ignore_conflicts=True,
    )
    ids = dict(benchmark.claims.values_list("digest", "pk"))
    ListedClaim.objects.bulk_create(
        ListedClaim(claim_set=claim_set, claim_id=ids[c.spec.digest], tags=c.tags, extras=c.extras)
        for c in claims
    )
    return claim_set


def discard_draft(benchmark: Benchmark) -> None:
    """Drop the draft and stop its jobs. Its claims keep their votes, in case they are reused."""
    dropped = open_draft(benchmark)
    if dropped is None:
        return
    if not dropped.jobs.exists():
        dropped.delete()
        return
    for job in dropped.jobs.all():
        jobs.cancel(job)
    dropped.discarded_at = timezone.now()
    dropped.save(update_fields=["discarded_at"])


@transaction.atomic
def release(claim_set: ClaimSet, *, actor: audit.Actor = None) -> None:
    benchmark = claim_set.benchmark
    benchmarks.lock(benchmark)
    claim_set.released_at = timezone.now()
    drafts = ClaimSet.objects.filter(pk=claim_set.pk, released_at=None, discarded_at=None)
    if not drafts.update(released_at=claim_set.released_at, erratum=claim_set.erratum):
        raise Conflict(f"Version {claim_set.version} is no longer a draft.")
    benchmarks.touch(benchmark)
    audit.record(
        "claimset.released",
        claim_set,
        benchmark=benchmark,
        actor=actor,
        reason=claim_set.erratum,
        version=claim_set.version,
        digest=claim_set.digest,
    )


def is_intact(claim_set: ClaimSet) -> bool:
    """Whether the claims and estate index, as loaded, still give the version's digest."""
    specs = (claim.spec for claim in claim_set.claims)
    return claim_set_digest(specs, claim_set.estate) == claim_set.digest
