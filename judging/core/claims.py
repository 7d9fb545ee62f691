"""Gold claims as plain values."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from judging.core.digests import digest_json

_ALWAYS_DIGESTED = ("code", "text", "points", "forbidden", "traps", "rubric", "evidence")


@dataclass(frozen=True)
class ClaimSpec:
    """The parts of a claim that a judge reads. Changing any of them makes a new claim."""

    code: str
    text: str = ""
    points: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    traps: tuple[str, ...] = ()
    rubric: str = ""
    evidence: tuple[dict[str, Any], ...] = ()

    @property
    def must_not_say(self) -> tuple[str, ...]:
        """What a reply's `forbidden` list answers, in order: forbidden points, then traps."""
        return self.forbidden + self.traps

    @property
    def is_own_point(self) -> bool:
        """As a claim is that was given no points."""
        return self.points == (self.text,)

    @property
    def digest(self) -> str:
        """Stored and published. A field added since 1.0.0 counts only when it is set."""
        return digest_json({k: v for k, v in asdict(self).items() if v or k in _ALWAYS_DIGESTED})


@dataclass(frozen=True)
class SourcedClaim(ClaimSpec):
    """A claim on its way to a judge whose protocol file sends it from its source."""

    source: str = ""


@dataclass(frozen=True)
class TaggedClaim:
    """A claim as a claim set lists it. Only a protocol file can send its extras to a judge."""

    spec: ClaimSpec
    tags: dict[str, str] = field(default_factory=dict)
    # The claim file's other keys, kept so that an export writes them back.
    extras: dict[str, Any] = field(default_factory=dict)
    # See `formats.claimsource`. Empty for a claim from a form, or one that 1.0.0 stored.
    source: str = field(default="", compare=False)

    @property
    def contents(self) -> tuple[ClaimSpec, dict[str, Any]]:
        """What its source says, apart from order and types."""
        return self.spec, {key: value for key, value in self.extras.items() if key != "tags"}

    @property
    def sourced(self) -> SourcedClaim:
        return SourcedClaim(**vars(self.spec), source=self.source)


def claim_set_digest(specs: Iterable[ClaimSpec], estate: dict[str, list[str]] | None) -> str:
    """One digest over a version's claims and, where there is one, its estate index."""
    claims = sorted((spec.code, spec.digest) for spec in specs)
    return digest_json({"claims": claims, "estate": estate or None})
