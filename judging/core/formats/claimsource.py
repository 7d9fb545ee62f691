"""A claim's source: its keys and values in the order and with the types of its file.

A protocol file says which of them a judge is sent. The source is JSON text, because PostgreSQL
reorders the keys of a JSON column. An unquoted number or boolean keeps its spelling, after the
mark `UNQUOTED`: a claim reads `1.10` as that text, while a protocol sends it as a number.
The claim's own `tags` are left out, so that changing them never needs judging.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from judging.core.claims import TaggedClaim
from judging.core.digests import digest_json
from judging.core.formats.yamlfile import UNQUOTED, as_text, with_types


def source_of(marked: dict[str, Any]) -> str:
    """`marked` is one claim from `load_marked_yaml`."""
    kept = {key: value for key, value in marked.items() if key != "tags"}
    return json.dumps(kept, ensure_ascii=False)


def values_in(source: str) -> dict[str, Any]:
    return dict(with_types(json.loads(source)))


def retyped_in(marked: Any) -> Iterator[tuple[str, str]]:
    """Each value that a protocol file sends as something else, such as `010` as `8`."""
    if isinstance(marked, dict | list):
        for item in marked.values() if isinstance(marked, dict) else marked:
            yield from retyped_in(item)
    elif isinstance(marked, str) and marked.startswith(UNQUOTED):
        typed, sent = as_text(marked), json.dumps(with_types(marked)).strip('"')
        if typed.lower() != sent:
            yield typed, sent


def as_sent(claim: TaggedClaim) -> str:
    """A line for each key, with the value that a protocol file would send."""
    values = sorted(values_in(claim.source or "{}").items())
    return "\n".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in values)


def differs_in_file(first: TaggedClaim, second: TaggedClaim) -> bool:
    """Whether a protocol file could tell them apart. Order and types count if both are known."""
    if not (first.source and second.source):
        return bool(first.source or second.source) and first.contents != second.contents
    return first.source != second.source and as_sent(first) != as_sent(second)


def sources_digest(claims: Iterable[TaggedClaim]) -> str:
    """A version's second digest. It is empty while any claim lacks its source."""
    sources = sorted((claim.spec.code, claim.source) for claim in claims)
    return digest_json(sources) if all(source for _, source in sources) else ""


def updated(old: Any, new: Any) -> Any:
    """`new`, in the order and with the types that the marked `old` has for the same things."""
    if as_text(old) == new:
        return old
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: updated(old.get(key), new[key]) for key in old | new if key in new}
    if isinstance(old, list) and isinstance(new, list):
        texts = as_text(old)
        places = (texts.index(item) if item in texts else n for n, item in enumerate(new))
        return [
            updated(old[n], item) if n < len(old) else item
            for n, item in zip(places, new, strict=True)
        ]
    return new
