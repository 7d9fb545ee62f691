"""Drafting, releasing and checking versions of a benchmark's claims."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from django.db import transaction
from django.utils import timezone

from judging import audit, benchmarks, jobs, sources
from judging.core.claims import TaggedClaim, claim_set_digest
from judging.core.errors import Conflict, InputError
from judging.core.formats.claimfiles import source_after_edit
from judging.core.formats.claimsource import sources_digest
from judging.models import Benchmark, Claim, ClaimSet, ListedClaim
from judging.signals import claims_released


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
    latest = current(benchmark)
    if benchmark.kind == Benchmark.Kind.BOOKS:
        claims = _with_sources(claims, open_draft(benchmark) or latest)
    discard_draft(benchmark)
    rows = list(zip(claims, sources.choose_variants(benchmark, claims), strict=True))
    claim_set = ClaimSet.objects.create(
        benchmark=benchmark,
        version=version or (latest.version + 1 if latest else 1),
        digest=claim_set_digest((claim.spec for claim in claims), estate),
        source_digest=sources_digest(claims),
        strata=list(strata),
        estate=estate or None,
        erratum=erratum,
    )
    Claim.objects.bulk_create(
        (
            Claim(benchmark=benchmark, digest=c.spec.digest, variant=n, **asdict(c.spec))
            for c, n in rows
        ),
        ignore_conflicts=True,
    )
    ids = {
        (digest, n): pk for digest, n, pk in benchmark.claims.values_list("digest", "variant", "pk")
    }
    ListedClaim.objects.bulk_create(
        ListedClaim(
            claim_set=claim_set,
            claim_id=ids[c.spec.digest, n],
            tags=c.tags,
            extras=c.extras,
            source=c.source,
        )
        for c, n in rows
    )
    return claim_set


def _with_sources(claims: Sequence[TaggedClaim], base: ClaimSet | None) -> list[TaggedClaim]:
    """A claim that was edited, and not read from a file, builds on its source in `base`."""
    before = {claim.spec.code: claim for claim in base.tagged} if base else {}

    def source(claim: TaggedClaim) -> str:
        earlier = before.get(claim.spec.code)
        if claim.source or earlier is None:
            return source_after_edit(claim.source, claim)
        if earlier.contents == claim.contents:
            return earlier.source  # which only its file can give, if it is from 1.0.0
        return source_after_edit(earlier.source, claim)

    return [replace(claim, source=source(claim)) for claim in claims]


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
    variants = [claim.variant for claim in claim_set.claims]
    if current(benchmark) and variants != sources.choose_variants(benchmark, claim_set.tagged):
        raise Conflict(
            "A judge with a protocol file was first used after this draft was saved, and the draft "
            "changes what it is sent. Discard the draft and make its changes again."
        )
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
    claims_released.send(ClaimSet, claim_set=claim_set)


def is_intact(claim_set: ClaimSet) -> bool:
    """Whether the claims and estate index, as loaded, still give the version's digests."""
    if claim_set.source_digest and sources_digest(claim_set.tagged) != claim_set.source_digest:
        return False
    specs = (claim.spec for claim in claim_set.claims)
    return claim_set_digest(specs, claim_set.estate) == claim_set.digest
