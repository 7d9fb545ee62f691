"""A judge's protocol file, as a benchmark's pages and exports show it."""

from dataclasses import dataclass

from judging.core.redacting import redacted
from judging.judges import config_of, own_protocol_of
from judging.models import Benchmark, Judge
from leaderboard.access import Viewer


@dataclass(frozen=True)
class ShownProtocol:
    digest: str
    text: str  # "" where it is secret


def shown_protocol(judge: Judge, benchmark: Benchmark, viewer: Viewer) -> ShownProtocol | None:
    """A prompt can give claims away, so only those who may see the claims get the text."""
    if not own_protocol_of(judge):
        return None
    config = config_of(judge)
    if not viewer.sees_claims(benchmark):
        return ShownProtocol(config.protocol_digest, "")
    return ShownProtocol(config.protocol_digest, redacted(config.protocol_file, benchmark.canary))
