"""A passage as a maintainer reads it: in its context, masked, and with nothing invisible."""

from typing import TypedDict

from judging.core.checks.addresses_judge import made_visible
from judging.core.checks.canary import find_canary
from judging.core.checks.passages import Passage, joined
from judging.core.masking.mask import Mask, MaskedText

_CONTEXT = 80
_LONGEST_MATCH = 600
# Search for names well beyond the excerpt, so that a name cut by its edge is still masked.
_MARGIN = 1000


class Excerpt(TypedDict):
    line: int
    note: str
    before: str
    match: str
    after: str


def excerpt(text: str, passage: Passage, mask: Mask, canary: str) -> Excerpt:
    end = min(passage.end, passage.start + _LONGEST_MATCH)
    offset = max(0, passage.start - _MARGIN)
    window = text[offset : end + _MARGIN]
    masked = _masked(window, mask, canary)
    start, stop = passage.start - offset, end - offset
    following = _CONTEXT if end == passage.end else 0
    first, last = masked.span(max(0, start - _CONTEXT), min(len(window), stop + following))
    start, stop = masked.span(start, stop)
    return Excerpt(
        line=text.count("\n", 0, passage.start) + 1,
        note=passage.note,
        before=("…" if first else "") + masked.text[first:start],
        match=masked.text[start:stop],
        after=masked.text[stop:last] + ("…" if last < len(masked.text) else ""),
    )


def masked_again(stored: Excerpt, mask: Mask) -> Excerpt:
    """A stored excerpt, without the names that were not known when it was stored."""
    before, match = stored["before"], stored["match"]
    masked = mask.masked(before + match + stored["after"])
    start, end = masked.span(len(before), len(before) + len(match))
    text = masked.text
    return {**stored, "before": text[:start], "match": text[start:end], "after": text[end:]}


def _masked(window: str, mask: Mask, canary: str) -> MaskedText:
    """Search both forms: showing invisible characters can reveal a name, or split one."""
    visible = made_visible(window)
    hidden = [
        passage
        for form in {window, visible}
        for passage in (*(Passage(*span) for span in mask.spans(form)), *find_canary(form, canary))
    ]
    return MaskedText(visible, [(passage.start, passage.end) for passage in joined(hidden)])
