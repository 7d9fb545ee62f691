"""Where a claim's tags come from: its own keys, then the category map, then its `tags`."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from judging.core.claims import TaggedClaim

HISTORY_FLAGS = ("requires_runtime_logs", "requires_commit_history", "requires_query_history")
YES, NO = ("true", "yes", "on", "1"), ("false", "no", "n", "off", "0")
_LAYOUT_STRATA = ("narration", "history", "business_segment", "shape", "source")
_NOT_TAGS = ("claim_name", "added_at", "tags", *HISTORY_FLAGS)
# The category map keeps notes on how `shape` was assigned under keys with this prefix.
_WORKING_NOTE = "shape_"
_MOST_GROUPS = 12
_LONGEST_GROUP_NAME = 60


def tags_of(extras: Mapping[str, Any], categories: Mapping[str, Any]) -> dict[str, str]:
    """A later source overrides an earlier one; an empty value there removes the tag."""
    scope = extras.get("scope")
    found = dict(scope) if isinstance(scope, dict) else {}
    found |= {key: value for key, value in extras.items() if key not in _NOT_TAGS}
    if any(flag in extras for flag in HISTORY_FLAGS):
        found["history"] = _history(extras)
    notes = (_WORKING_NOTE,) if "shape" in categories else ()
    found |= {key: value for key, value in categories.items() if not key.startswith(notes)}
    found |= extras.get("tags") or {}
    scalars = {
        key: str(value).lower() if isinstance(value, bool) else str(value).strip()
        for key, value in found.items()
        if isinstance(value, str | int | float)
    }
    return {key: value for key, value in scalars.items() if key and value}


def spelled_alike(tags: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    """Give "Sales", "sales" and "sales." the most common spelling, so they form one group."""
    usual: dict[tuple[str, str], str] = {}
    for (name, value), _ in Counter(pair for each in tags for pair in each.items()).most_common():
        usual.setdefault((name, _plain(value)), value)
    return [{name: usual[name, _plain(value)] for name, value in each.items()} for each in tags]


def _plain(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split()).removesuffix(".")


def map_entry(tags: Mapping[str, str], extras: Mapping[str, Any]) -> dict[str, str | None]:
    """What the category map must say for a claim with these `extras` to get exactly `tags`."""
    implied = tags_of(extras, {})
    return {key: tags.get(key) for key in {**tags, **implied} if tags.get(key) != implied.get(key)}


def default_strata(claims: Sequence[TaggedClaim]) -> list[str]:
    present = {key for claim in claims for key in claim.tags}
    declared = (key for claim in claims for key in claim.extras.get("tags") or {})
    return [key for key in dict.fromkeys((*_LAYOUT_STRATA, *declared)) if key in present]


def useful_strata(tags: Sequence[Mapping[str, str]]) -> list[str]:
    """The tags that split most of the claims into a few groups, unlike a note or a link."""
    groups: dict[str, Counter[str]] = {}
    for each in tags:
        for name, value in each.items():
            groups.setdefault(name, Counter())[value] += 1
    return [
        name
        for name, sizes in groups.items()
        if 2 <= len(sizes) <= min(_MOST_GROUPS, sizes.total() / 2)
        and 2 * sizes.total() >= len(tags)
        and 2 * sum(size for size in sizes.values() if size > 1) > sizes.total()
        and max(map(len, sizes)) <= _LONGEST_GROUP_NAME
    ]


def extras_with_tags(claim: TaggedClaim, tags: Mapping[str, str]) -> dict[str, Any]:
    """Tags that a person changed go under the claim's own `tags` key, as they would in a file."""
    extras, before = claim.extras, claim.tags
    if tags == before:
        return extras
    own = extras.get("tags") or {}
    return extras | {"tags": {k: v for k, v in tags.items() if k in own or before.get(k) != v}}


def _history(extras: Mapping[str, Any]) -> str:
    logs, commits, queries = (str(extras.get(flag)).lower() in YES for flag in HISTORY_FLAGS)
    return "logs" if logs else "history" if commits or queries else "current"
