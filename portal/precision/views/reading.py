"""What the blind check and the ruling page share: a statement beside the sources."""

import re
from typing import Any

from django.http import HttpRequest

from judging.core.masking.mask import Mask
from judging.core.offline.vocabulary import STOP_WORDS
from judging.models.statements import Statement, Truth
from judging.statements import sources
from portal.precision.answers import NEED_A_QUOTE

_MEANINGS = {
    Truth.SUPPORTED: "The sources confirm all of it.",
    Truth.FALSE: "They show that some of it is wrong.",
    Truth.UNKNOWN: "They settle none of it, or only a part.",
    Truth.NOT_A_STATEMENT: "It states no fact to check.",
}
_LONGEST_SEARCH = 500
_NEARBY_CHARACTERS = 1500
_WORD = re.compile(r"([^\W_]+)")


def beside_sources(request: HttpRequest, statement: Statement, mask: Mask) -> dict[str, Any]:
    """The context of precision/statement_base.html."""
    typed = request.GET.get("q", "").strip()[:_LONGEST_SEARCH]
    parts = ("heading", "before", "text", "after")
    shown = {part: mask.apply(getattr(statement, part)) for part in parts}
    query = typed or shown["text"]
    words = set(_WORD.findall(query.lower())).difference(STOP_WORDS)
    book = mask.masked(statement.book.text)
    start, end = book.span(statement.start, statement.end)
    return {
        "benchmark": statement.setup.benchmark,
        "statement": statement,
        "shown": shown,
        "nearby": (
            book.text[max(0, start - _NEARBY_CHARACTERS) : start],
            book.text[start:end],
            book.text[end : end + _NEARBY_CHARACTERS],
        ),
        "typed": typed,
        "passages": [
            (passage.place, [(part, part.lower() in words) for part in _WORD.split(passage.text)])
            for passage in sources.index_of(statement.setup).search(query)
        ],
        "answers": [(v.value, text, v in NEED_A_QUOTE) for v, text in _MEANINGS.items()],
    }
