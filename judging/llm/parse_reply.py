"""Parses a model's text as a reply. Anything ambiguous is an error."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from judging.core.claims import ClaimSpec
from judging.core.formats.text import storable
from judging.core.replies import Reply

_OBJECT_START = re.compile(r'\{\s*"')
_KEYS = ("points", "forbidden", "justification", "book_evidence", "verdict")
_MOST_OBJECTS_TRIED = 200
_DECODER = json.JSONDecoder(strict=False)


class UnreadableReply(ValueError):
    pass


def read_reply(raw: str, claim: ClaimSpec) -> Reply:
    """The one reply in `raw`, which may have a code fence, reasoning or remarks around it."""
    candidates = [found for found in _objects(_after_reasoning(raw)) if "verdict" in found]
    if not candidates:
        raise UnreadableReply("It holds no JSON object with a verdict.")
    # A second reply may be one that the book planted and the model repeated.
    if any(other != candidates[0] for other in candidates):
        raise UnreadableReply("It holds several different replies.")
    return checked_reply(candidates[0], claim)


def checked_reply(found: dict[str, Any], claim: ClaimSpec) -> Reply:
    """A reply in the built-in format, which must have every part."""
    fields = {"forbidden": []} | {k: v for k, v in found.items() if k in _KEYS}
    for key in ("verdict", "book_evidence"):
        if isinstance(fields.get(key), str):
            fields[key] = fields[key].strip().lower()
    try:
        reply = Reply.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UnreadableReply(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    if reply.book_evidence is None:
        raise UnreadableReply("book_evidence: Input should be 'specific', 'weak' or 'none'.")
    for name, given, wanted in (
        ("required points", reply.points, claim.points),
        ("forbidden statements", reply.forbidden, claim.must_not_say),
    ):
        if len(given) != len(wanted):
            raise UnreadableReply(f"It answers {len(given)} {name}, not {len(wanted)}.")
    reply.justification = storable(reply.justification)
    for finding in (*reply.points, *reply.forbidden):
        finding.quotes = [storable(quote) for quote in finding.quotes if quote.strip()]
    return reply


def _after_reasoning(raw: str) -> str:
    return raw.partition("</think>")[2] if raw.lstrip().startswith("<think>") else raw


def _objects(text: str) -> Iterator[dict[str, Any]]:
    position = 0
    for _ in range(_MOST_OBJECTS_TRIED):
        start = _OBJECT_START.search(text, position)
        if not start:
            return
        try:
            found, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            # Skip all that was read: what lies inside a broken object is not a reply.
            position = max(error.pos, start.end())
        except (RecursionError, ValueError):
            return
        else:
            yield found
