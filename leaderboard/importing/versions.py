"""Which version of a benchmark's claims a checkout has, and a new one if its evidence changed."""

from dataclasses import replace

from judging import audit, claimsets
from judging.core.claim_diff import Change, differs_only_in_evidence
from judging.core.claims import TaggedClaim
from judging.core.errors import Conflict, InputError, Problem
from judging.core.formats.claimsource import sources_digest
from judging.core.redacting import holds_canary
from judging.models import Benchmark, ClaimSet
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.definition import Definition
from leaderboard.core.export_format.records import name_claims
from leaderboard.workflow import release_claims

_MOST_SHOWN = 60
_OFFER = (
    "Only the evidence differs from released {version}, and nothing was imported. If its meaning "
    'is the same, add --carry-over "WHAT CHANGED". That publishes an erratum and keeps every '
    "verdict, marked as not judged again."
)


def released(benchmark: Benchmark) -> list[ClaimSet]:
    """The newest first."""
    return list(benchmark.claim_sets.filter(released_at__isnull=False).order_by("-version"))


def differing(claim_set: ClaimSet, definition: Definition) -> set[str]:
    """The ids of the claims that are not the same in both."""
    given = {(claim.spec.code, claim.spec.digest) for claim in definition.claims}
    return {code for code, _ in given ^ {(c.code, c.digest) for c in claim_set.claims}}


def matching(versions: list[ClaimSet], definition: Definition) -> ClaimSet | None:
    same = [version for version in versions if not differing(version, definition)]
    wanted = sources_digest(definition.claims)
    return max(
        same, key=lambda v: (v.digest == definition.digest, v.source_digest == wanted), default=None
    )


def release_new_evidence(benchmark: Benchmark, definition: Definition, erratum: str) -> ClaimSet:
    """Release claims that match no version. Without an erratum, only say what could be done."""
    current = claimsets.require_current(benchmark)
    old = {claim.spec.code: claim for claim in current.tagged}
    codes = differing(current, definition)
    new = {claim.spec.code: claim for claim in definition.claims if claim.spec.code in codes}
    both = codes & old.keys() & new.keys()
    if others := codes - {code for code in both if differs_only_in_evidence(old[code], new[code])}:
        cause = f"These claims differ from released {current} of {benchmark.slug}."
        remedy = "To change them, publish an erratum first, or import them under another slug."
        if definition.is_tasks:
            remedy = "Import them under another slug."
        elif erratum:
            remedy = f"Verdicts carry over only where evidence alone has changed. {remedy}"
        raise InputError(f"{cause} {remedy}", place=name_claims(others))
    if not erratum:
        shown = (_difference(old[code], new[code]) for code in sorted(codes)[:_MOST_SHOWN])
        offer = Problem(_OFFER.format(version=current), place=name_claims(codes))
        raise InputError([*shown, offer])
    if claimsets.open_draft(benchmark):
        raise Conflict(f"{benchmark.slug} has a draft of its claims. Release or discard it first.")
    if holding := [code for code in new if holds_canary(new[code], benchmark.canary)]:
        cause = "The canary appears here, which pages show. Move the canary to a # comment."
        raise InputError(cause, place=name_claims(holding))
    # As in any later import, the site's tags, strata and estate index stay as they are.
    claims = old | {code: replace(claim, tags=old[code].tags) for code, claim in new.items()}
    draft = claimsets.draft(
        benchmark, list(claims.values()), strata=current.strata, estate=current.estate
    )
    erratum = audit.public_reason(erratum, "--carry-over", benchmark)
    release_claims.release(draft, OPERATOR, erratum, carry_over=True)
    return draft


def _difference(old: TaggedClaim, new: TaggedClaim) -> Problem:
    """The changed lines of the evidence, with words marked as [-removed-] and {+added+}."""
    pieces = Change(old.spec.code, old, new).parts.get("Evidence", [])
    marked = "".join(
        f"[-{each.text}-]" if each.is_old else f"{{+{each.text}+}}" if each.is_new else each.text
        for each in pieces
    )
    lines = [line for line in marked.splitlines() if any(map(line.count, ("[-", "-]", "{+", "+}")))]
    return Problem("; ".join(lines) or "Only empty keys differ.", place=f"claim {old.spec.code}")
