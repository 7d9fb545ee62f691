"""Which version of a benchmark's claims a checkout has."""

from judging.models import Benchmark, ClaimSet
from leaderboard.core.export_format.definition import Definition


def released(benchmark: Benchmark) -> list[ClaimSet]:
    """The newest first."""
    return list(benchmark.claim_sets.filter(released_at__isnull=False).order_by("-version"))


def differing(claim_set: ClaimSet, definition: Definition) -> set[str]:
    """The ids of the claims that are not the same in both."""
    given = {(claim.spec.code, claim.spec.digest) for claim in definition.claims}
    return {code for code, _ in given ^ {(c.code, c.digest) for c in claim_set.claims}}


def matching(versions: list[ClaimSet], definition: Definition) -> ClaimSet | None:
    same = [version for version in versions if not differing(version, definition)]
    return max(same, key=lambda version: version.digest == definition.digest, default=None)
