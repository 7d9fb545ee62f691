"""Warnings about keys of a claim that look as if they count for its verdict, but do not.

They are not errors: any other key is allowed, as a tag or for a protocol file to send.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from judging.core.claims import ClaimSpec
from judging.core.formats.claimtags import HISTORY_FLAGS, NO, YES
from judging.core.formats.keys import key_meant

_KNOWN = (
    *("claim_id", "claim_text", "must_include", "must_not_include", "traps", "rubric"),
    *("match", "evidence", "tags", "scope", "narration", *HISTORY_FLAGS),
)
_OF_THE_LAYOUT = ("claim_name", "claim_type", "source_type", "added_at", "acquisition")
# The first that fits is suggested.
_SYNONYMS = {
    "must_not_include": (
        r"not|never|dont|mustnt|forbid\w*|exclu[ds]\w*|avoid\w*|prohibit\w*|disallow\w*|banned"
        r"|wrong|incorrect|contradict\w*|blacklist|blocklist|deny\w*|negatives"
    ),
    "must_include": (
        r"must|should|includes?|expected|requirements|criteria|facts"
        r"|^((key|required|main)_?)?points$"
    ),
    "traps": r"trap|pitfalls?|distractors?|misconceptions?|decoys?",
    "rubric": r"rubrics?|guidance|guidelines?|grading|tolerances?|instructions|accept\w*",
}
_WEIGHT = re.compile(
    r"(\w+[ _-])?(weight(s|ing)?|points?|pts|scores?|marks|penalty|penali[sz]e|bonus|multiplier)"
    r"|negat(e|ed|ive)|invert(ed)?|polarity",
    re.IGNORECASE,
)
_SWITCH = re.compile(
    r"(is[ _-])?(enabled?|disabled?|active|skip(ped)?|ignored?|optional|required|draft|retired"
    r"|deprecated|exclude(d)?|hidden|private|threshold|min[ _-]\w+|pass[ _-]mark)",
    re.IGNORECASE,
)
_TRUTH = re.compile(r"(is[ _-])?(true\W*(or )?false|true|false|correct|valid|include|use)", re.I)
_CITED = ("path", "table", "commit_hash")
_CITED_SYNONYMS = {"path": "^file(_?(name|path))?$", "commit_hash": "^(commit|sha|commit_id)$"}
_BULLET = re.compile(r"^\s*([-–•*]|\d+[.)]) ", re.MULTILINE)


def doubts_about(spec: ClaimSpec, extras: Mapping[str, Any]) -> Iterator[str]:
    """Keys are not quoted, so that repeated warnings are summarised for each key."""
    for key, value in extras.items():
        if key in HISTORY_FLAGS:
            if value and str(value).lower() not in (*YES, *NO):
                yield f"{key} is read as false. Write true or false."
        elif value and key not in (*_KNOWN, *_OF_THE_LAYOUT) and (cause := _unread(key, value)):
            yield cause
    for point in (*spec.points, *spec.must_not_say):
        if len(_BULLET.findall(point)) > 1:
            yield (
                f"The list that begins {point[:40]!r} is read as one statement. "
                "To make each line an item, remove the | or the quotes around it."
            )
    for item in spec.evidence:
        for key in (key for key in item if key not in _CITED and item[key]):
            if (meant := _cited(key)) and meant not in item:
                yield f"Source recall ignores the evidence's {key[:80]}. Did you mean {meant}?"


def is_weight(key: str) -> bool:
    return bool(_WEIGHT.fullmatch(key))


def hint_for(key: str) -> str:
    """What to say of an unknown key under `match`."""
    if meant := _meant(key, _SYNONYMS):
        return f"Did you mean {meant}?"
    return f"{'Weights are not used. ' * is_weight(key)}Use {', '.join(_SYNONYMS)}."


def means_points(key: str, value: Any) -> bool:
    is_number = is_weight(key) and not re.search(r"[^\W\d]", str(value))
    return bool(value) and not is_number and _meant(key, _SYNONYMS) == "must_include"


def has_inner_points(value: Any) -> bool:
    """Indented too far, or under a misspelt `match`, must_include is part of another key."""
    if isinstance(value, str):
        return "must_include:" in value
    if isinstance(value, dict):
        is_here = any(key_meant(key, ["must_include"]) for key in value)
        return is_here or has_inner_points(list(value.values()))
    return isinstance(value, list) and any(map(has_inner_points, value))


def hint_for_heading(heading: str) -> str:
    """What to say of a sheet's column that looks as if it counts for the verdict; or ""."""
    if is_weight(heading):
        return "Every claim counts equally. For the points of a claim, head it Must include."
    if _SWITCH.fullmatch(name := heading.rstrip("?")) or _TRUTH.fullmatch(name):
        return "Every row counts as a true claim, so leave out the rows that should not."
    if meant := _meant(heading, _SYNONYMS):
        return f"If it should count, head it {meant.replace('_', ' ').capitalize()}."
    return ""


@lru_cache(maxsize=256)  # every item of evidence has the same keys
def _cited(key: str) -> str:
    return key_meant(key, _CITED, _CITED_SYNONYMS)


def _meant(key: str, known: Iterable[str]) -> str:
    """must_exclude is spelled much like must_include, so a word of denial comes first."""
    synonym = key_meant(key, (), _SYNONYMS)
    return synonym if synonym == "must_not_include" else key_meant(key, known) or synonym


def _unread(key: str, value: Any) -> str:
    is_text = isinstance(value, str)
    is_list_of_text = isinstance(value, list) and all(isinstance(item, str) for item in value)
    unread = f"The key {key[:80]} is not read"
    if is_weight(key) and not is_list_of_text:
        return (
            f"{unread}: weights are not used, and every claim that a book states earns the same "
            "credit. Put a statement that should count against a book under must_not_include."
        )
    if is_text and _SWITCH.fullmatch(key) and " " not in value:
        return (
            f"{unread}: every claim is judged and counts, with all its points. "
            "To leave a claim out, remove it. To keep this as a label, move it under tags."
        )
    known = (each for each in _KNOWN if not (is_text and each in ("match", "scope")))
    if meant := _meant(key, known):
        return f"{unread}, so it has no effect on verdicts. Did you mean {meant}?"
    if not is_text:  # a single value is a tag
        return (
            f"{unread}, unless a judge's protocol file sends it. "
            "Judges read must_include, must_not_include, traps, rubric and evidence."
        )
    return ""
