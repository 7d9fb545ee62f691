"""The gold claims as sources, and cutting any source into passages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from judging.core.claims import ClaimSpec
from judging.core.source_packs.pack_file import Source

# In longer passages, words that only happen to be near each other outrank the one right line.
LONGEST_PASSAGE = 600


@dataclass(frozen=True)
class Passage:
    source: str
    # The line of the source on which it starts, from 1.
    line: int
    text: str

    @property
    def place(self) -> str:
        return self.source if self.line == 1 else f"{self.source}, line {self.line}"


def claim_sources(claims: Iterable[ClaimSpec]) -> Iterator[Source]:
    """Never a claim's forbidden points, traps or rubric, which spell out what is false."""
    for claim in sorted(claims, key=lambda claim: claim.code):
        yield Source(f"claim {claim.code}", "\n".join(dict.fromkeys((claim.text, *claim.points))))
        for number, evidence in enumerate(claim.evidence, 1):
            lines = (
                f"{key}: {_written(value)}" for key, value in sorted(evidence.items()) if value
            )
            yield Source(f"claim {claim.code}, evidence {number}", "\n".join(lines))


def _written(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def cut(source: Source) -> Iterator[Passage]:
    """Each ends at a blank line if it can, or else at the end of a line or a word."""
    text, start, line = source.text, 0, 1
    while start < len(text):
        end = start + LONGEST_PASSAGE
        if end < len(text):
            for gap in ("\n\n", "\n", " "):
                if (found := text.rfind(gap, start + LONGEST_PASSAGE // 3, end)) >= 0:
                    end = found + len(gap)
                    break
        if passage := text[start:end].rstrip():
            yield Passage(source.name, line, passage)
        start, line = end, line + text.count("\n", start, end)
