"""The sources of a version's claims, from which a judge with a protocol file is sent them."""

import json
from collections.abc import Iterable, Sequence

from django.db.models import F, Max, Q

from judging.core.claims import TaggedClaim
from judging.core.errors import Conflict
from judging.core.formats.claimsource import differs_in_file, retyped_in, sources_digest, values_in
from judging.core.humanize import listed
from judging.judges import own_protocol_of
from judging.models import Benchmark, ClaimSet, Judge, ListedClaim


def obstacle(claim_set: ClaimSet, judge: Judge) -> str:
    """Why the judge cannot be sent these claims; "" if it can."""
    if claim_set.source_digest or not own_protocol_of(judge):
        return ""
    return (
        f"{judge.name} sends each claim as its file has it, but {claim_set} of "
        f"{claim_set.benchmark.slug} was stored by an earlier release, without that. Run "
        "import_benchmark on the same claim files again, or upload them again."
    )


def require_for(claim_set: ClaimSet | None, judge: Judge) -> None:
    if claim_set and (cause := obstacle(claim_set, judge)):
        raise Conflict(cause)


def absent_keys_warning(claim_set: ClaimSet, judge: Judge) -> str:
    """A key that no claim has may be a typing mistake, and so may a value that changes type."""
    own = own_protocol_of(judge)
    if not (own and claim_set.source_digest):
        return ""
    present = {key for claim in claim_set.tagged for key in values_in(claim.source)}
    benchmark, said = claim_set.benchmark.name, []
    if absent := [key for _, key in own.claim if key not in present]:
        said.append(
            f"No claim of {benchmark} has the key {listed(absent)}, so {judge.name} is sent null."
        )
    if retyped := [
        f"{typed[:40]} as {sent[:40]} ({claim.spec.code}, {key})"
        for claim in claim_set.tagged
        for _, key in own.claim
        for typed, sent in retyped_in(json.loads(claim.source).get(key))
    ]:
        said.append(
            f"{judge.name} is sent {listed(retyped, 5)}, because YAML reads these values of "
            f"{benchmark} as numbers or booleans. To send them as typed, put them in quotes."
        )
    return " ".join(said)


def fill(benchmark: Benchmark, claims: Iterable[TaggedClaim]) -> int:
    """Give versions from 1.0.0 the sources of the claims that these files have unchanged.

    Returns how many versions are now complete. Call under the benchmark's lock.
    """
    given = {claim.spec.code: claim for claim in claims if claim.source}
    completed = 0
    for claim_set in (
        benchmark.claim_sets.filter(source_digest="", discarded_at=None) if given else ()
    ):
        for item in claim_set.listing:
            claim = given.get(item.claim.code)
            if claim and not item.source and claim.contents == item.tagged.contents:
                item.source = claim.source
                ListedClaim.objects.filter(pk=item.pk).update(source=item.source)
        if digest := sources_digest(claim_set.tagged):
            completed += ClaimSet.objects.filter(pk=claim_set.pk).update(source_digest=digest)
    return completed


def differing(claim_set: ClaimSet, claims: Iterable[TaggedClaim]) -> list[str]:
    """The ids of the claims that a protocol file could tell apart from this version's."""
    own = {claim.spec.code: claim for claim in claim_set.tagged}
    given = (claim for claim in claims if claim.source and claim.spec.code in own)
    return [claim.spec.code for claim in given if differs_in_file(own[claim.spec.code], claim)]


def judges_that_tell_apart(judges: Iterable[Judge], *claims: TaggedClaim) -> list[Judge]:
    """The judges whose protocol files send something different for these forms of one claim."""
    known = [claim.sourced for claim in claims if claim.source]
    return [
        judge
        for judge in judges
        if (own := own_protocol_of(judge)) and len(set(map(own.claim_json, known))) > 1
    ]


def _protocol_judges(benchmark: Benchmark) -> list[Judge]:
    """Those with a protocol file that the benchmark has used or may use."""
    used = Judge.objects.filter(jobs__claim_set__benchmark=benchmark).values("pk")
    judges = Judge.objects.filter(Q(pk__in=used) | Q(pk__in=benchmark.allowed_judges.values("pk")))
    return [judge for judge in judges if own_protocol_of(judge)]


def choose_variants(benchmark: Benchmark, claims: Sequence[TaggedClaim]) -> list[int]:
    """The `Claim.variant` for each claim of a draft.

    Versions share a claim's row, and so its verdicts, unless a judge would be sent something else.
    """
    judges = _protocol_judges(benchmark)
    if not (judges or benchmark.claims.exclude(variant=0).exists()):
        return [0] * len(claims)
    listings = ListedClaim.objects.filter(claim_set__benchmark=benchmark).select_related("claim")
    newest = (F("claim_set__released_at").desc(nulls_last=True), "-claim_set")
    # By digest and variant, the form in which each row was last judged.
    rows: dict[str, dict[int, TaggedClaim]] = {}
    for item in listings.order_by(*newest):
        rows.setdefault(item.claim.digest, {}).setdefault(item.claim.variant, item.tagged)
    # A row that no version lists may still have copies of verdicts, so it is not used again.
    unused = benchmark.claims.aggregate(last=Max("variant", default=0))["last"] + 1
    variants = []
    for claim in claims:
        forms = rows.get(claim.spec.digest, {})
        alike = (n for n, form in forms.items() if not judges_that_tell_apart(judges, form, claim))
        variants.append(next(alike, unused if forms else 0))
    return variants
