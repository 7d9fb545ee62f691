"""Turn a claim's matches into a reply, with the passages behind it."""

import re

from judging.core.claims import ClaimSpec
from judging.core.offline.evidence import Evidence, gather
from judging.core.offline.index import BookIndex, Match
from judging.core.offline.weights import CORRECT_FROM, PARTIAL_FROM, WEIGHTS
from judging.core.replies import Finding, Reply
from judging.core.verdicts import Outcome

_QUOTE_MARGIN = 120
_LONGEST_QUOTE = 900
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n|\n(?=\s*[-*#|])")


class OfflineJudge:
    """Judges one book. A reply depends on that book and that claim alone.

    It sees shared wording, not meaning: it misses a paraphrase and never votes `contradicted`.
    """

    def __init__(self, book_text: str) -> None:
        self._text = book_text
        self._index = BookIndex(book_text)

    def judge(self, claim: ClaimSpec) -> Reply:
        evidence = gather(self._index, claim)
        strength = sum(w * f for w, f in zip(WEIGHTS, evidence.features, strict=True))
        if strength >= CORRECT_FROM:
            verdict = Outcome.CORRECT
        else:
            verdict = Outcome.PARTIAL if strength >= PARTIAL_FROM else Outcome.MISSING
        return Reply(
            points=[self._finding(match) for match in evidence.points[: len(claim.points)]],
            forbidden=[Finding(quotes=[], found=False) for _ in claim.must_not_say],
            justification=_justification(evidence, strength),
            book_evidence="none" if verdict is Outcome.MISSING else "weak",
            verdict=verdict,
        )

    def _finding(self, match: Match) -> Finding:
        quotes = [self._quote(match)] if match.share >= PARTIAL_FROM else []
        return Finding(quotes=quotes, found=match.share >= CORRECT_FROM)

    def _quote(self, match: Match) -> str:
        """The matched span, widened to whole sentences where they end nearby."""
        text, start = self._text, match.start
        end = min(match.end, start + _LONGEST_QUOTE)
        earliest, latest = max(start - _QUOTE_MARGIN, 0), min(end + _QUOTE_MARGIN, len(text))
        breaks = [found.end() for found in _SENTENCE_BREAK.finditer(text, earliest, start)]
        if breaks or earliest == 0:
            start = max(breaks, default=0)
        if following := _SENTENCE_BREAK.search(text, end, latest):
            end = following.start()
        elif latest == len(text):
            end = latest
        return text[start:end].strip()


def _justification(evidence: Evidence, strength: float) -> str:
    shares = ", ".join(f"{match.share:.0%}" for match in evidence.points)
    return (
        f"Share of each point's wording found in one passage: {shares}. "
        f"Of the whole claim's: {evidence.whole.share:.0%}. "
        f"Together {strength:.1%}, where correct needs {CORRECT_FROM:.1%}. "
        "Words, figures and dates were matched; meaning and contradictions were not checked."
    )
