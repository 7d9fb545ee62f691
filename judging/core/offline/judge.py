"""Turn a claim's matches into a reply, with the passages behind it."""

import re

from judging.core.claims import ClaimSpec
from judging.core.offline.evidence import Evidence, gather
from judging.core.offline.index import BookIndex, Match
from judging.core.offline.weights import CORRECT_FROM, PARTIAL_FROM, WEIGHTS
from judging.core.replies import Finding, Reply
from judging.core.verdicts import Outcome

_FAINT = 0.35
_CLEAR = 0.65
_SUMMARIES = {
    Outcome.CORRECT: "The book has much of this claim's wording.",
    Outcome.PARTIAL: "The book has some of this claim's wording, but too little to count.",
    Outcome.MISSING: "The book has little of this claim's wording.",
}

_QUOTE_MARGIN = 160
_LONGEST_QUOTE = 900
_SPACE = re.compile(r"\s")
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
        verdict = _verdict(evidence)
        points = [self._finding(match, verdict) for match in evidence.points]
        return Reply(
            points=points if claim.points else [],
            forbidden=[Finding(quotes=[], found=False) for _ in claim.must_not_say],
            justification=_justification(evidence, verdict),
            book_evidence="none" if verdict is Outcome.MISSING else "weak",
            verdict=verdict,
        )

    def _finding(self, match: Match, verdict: Outcome) -> Finding:
        # If the whole claim is correct, a weaker match is enough to count a point as found.
        found = match.share >= (_FAINT if verdict is Outcome.CORRECT else _CLEAR)
        shown = verdict is Outcome.CORRECT or (verdict is Outcome.PARTIAL and match.share >= _FAINT)
        return Finding(quotes=[self._quote(match)] if shown else [], found=found)

    def _quote(self, match: Match) -> str:
        """The matched span, widened to whole sentences where they end nearby, else to words."""
        text, start = self._text, match.start
        end = min(match.end, start + _LONGEST_QUOTE)
        earliest, latest = max(start - _QUOTE_MARGIN, 0), min(end + _QUOTE_MARGIN, len(text))
        first = _last_break(_SENTENCE_BREAK, text, earliest, start)
        if first is None:
            first = (_last_break(_SPACE, text, earliest, start) or start) if earliest else 0
        following = _SENTENCE_BREAK.search(text, end, latest)
        if following is None and latest == len(text):
            return text[first:].strip()
        following = following or _SPACE.search(text, end, latest)
        return text[first : following.start() if following else end].strip()


def _last_break(pattern: re.Pattern[str], text: str, start: int, end: int) -> int | None:
    return max((found.end() for found in pattern.finditer(text, start, end)), default=None)


def _verdict(evidence: Evidence) -> Outcome:
    strength = sum(w * f for w, f in zip(WEIGHTS, evidence.features, strict=True))
    if evidence.verbatim or (strength >= CORRECT_FROM and not evidence.too_thin):
        return Outcome.CORRECT
    best_point = max(match.share for match in evidence.points)
    if best_point >= _CLEAR or (strength >= PARTIAL_FROM and best_point >= _FAINT):
        return Outcome.PARTIAL
    return Outcome.MISSING


def _justification(evidence: Evidence, verdict: Outcome) -> str:
    shares = ", ".join(f"{match.share:.0%}" for match in evidence.points)
    return (
        f"{_SUMMARIES[verdict]} The closest passage holds {evidence.whole.share:.0%} of the "
        f"claim's key terms; point by point, {shares}. "
        "Words, figures and dates were matched; meaning and contradictions were not checked."
    )
