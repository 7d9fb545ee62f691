"""A judge's answer for one cell. Every judge uses this format, and every vote stores it."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from pydantic import BaseModel

from judging.core.claims import ClaimSpec
from judging.core.quotes import QuoteFinder
from judging.core.verdicts import Outcome

OFFLINE = "offline"


def rates_evidence(judge_name: str) -> bool:
    """No version of the offline judge assesses sources or traps, so it has no such figures."""
    return judge_name.partition("@")[0] != OFFLINE


class Finding(BaseModel):
    quotes: list[str]
    found: bool


class Reply(BaseModel):
    """Under a protocol file, whatever the reply lacks is empty or None."""

    points: list[Finding]
    forbidden: list[Finding]
    justification: str
    book_evidence: Literal["specific", "weak", "none"] | None
    verdict: Outcome

    def without_words(self) -> "Reply":
        """A copy without the quotes and justification, which would reveal the book's text."""
        bare = self.model_copy(deep=True, update={"justification": ""})
        for finding in (*bare.points, *bare.forbidden):
            finding.quotes = []
        return bare


def answers_each_point(reply: Reply, claim: ClaimSpec) -> bool:
    """A protocol file's reply may also leave out the points, the forbidden points or the traps."""
    forbidden = (0, len(claim.forbidden), len(claim.must_not_say))
    return len(reply.points) in (0, len(claim.points)) and len(reply.forbidden) in forbidden


def locate_quotes(reply: Reply, finder: QuoteFinder) -> list[dict[str, Any]]:
    """The reply's quotes with their places in the book, as a vote's `passages`."""
    passages = []
    for part, findings in (("points", reply.points), ("forbidden", reply.forbidden)):
        for index, finding in enumerate(findings):
            for quote in finding.quotes:
                start, end = finder.locate(quote) or (None, None)
                passages.append(
                    {"part": part, "index": index, "quote": quote, "start": start, "end": end}
                )
    return passages


def lacks_quote(reply: Reply, passages: Iterable[Mapping[str, Any]]) -> bool:
    """Whether it says `correct` with no quote that the book has."""
    if reply.verdict is not Outcome.CORRECT or not reply.points:
        return False
    return not any(p["part"] == "points" and p["start"] is not None for p in passages)


def is_at_odds(reply: Reply) -> bool:
    """Whether the reply's own findings point to another verdict than the one it gives."""
    if any(finding.found for finding in reply.forbidden):
        return reply.verdict is not Outcome.CONTRADICTED
    found = [finding.found for finding in reply.points]
    if reply.verdict is Outcome.CORRECT:
        return not all(found)
    if reply.verdict is Outcome.MISSING:
        return any(found)
    return bool(found) and all(found)
