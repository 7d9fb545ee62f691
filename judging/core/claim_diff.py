"""What differs between two versions of a benchmark's claims."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import StrEnum

from judging.core.claims import TaggedClaim
from judging.core.formats.claimsource import as_sent, differs_in_file

# Matching words is quadratic at worst, so longer texts are shown whole, old and new.
_MOST_WORDS = 2_000
_IN_BRIEF = ("Claim", "Must include", "Must not include", "Traps")


class Kind(StrEnum):
    ADDED = "added"
    FIXED = "fixed"
    RETIRED = "retired"
    RETAGGED = "retagged"  # nothing that the built-in protocol sends has changed
    EDITED = "edited"  # the same, and the tags have not changed either


@dataclass(frozen=True)
class Piece:
    text: str
    is_old: bool = False
    is_new: bool = False


@dataclass(frozen=True)
class Change:
    code: str
    before: TaggedClaim | None
    after: TaggedClaim | None

    @property
    def kind(self) -> Kind:
        if self.before is None:
            return Kind.ADDED
        if self.after is None:
            return Kind.RETIRED
        if self.before.spec != self.after.spec:
            return Kind.FIXED
        return Kind.EDITED if self.before.tags == self.after.tags else Kind.RETAGGED

    @property
    def parts(self) -> dict[str, list[Piece]]:
        """Each part that differs, word by word. An added or retired claim shows its main parts."""
        old, new = _parts(self.before), _parts(self.after)
        if self.before and self.after and self.kind is Kind.EDITED:
            old["Claim file"], new["Claim file"] = as_sent(self.before), as_sent(self.after)
        return {
            title: _compare(old.get(title, ""), new.get(title, ""))
            for title in (old if old and new else _IN_BRIEF)
            if old.get(title, "") != new.get(title, "")
        }


def changes(before: Iterable[TaggedClaim], after: Iterable[TaggedClaim]) -> list[Change]:
    old = {claim.spec.code: claim for claim in before}
    new = {claim.spec.code: claim for claim in after}
    return [
        Change(code, old.get(code), new.get(code))
        for code in sorted(old | new)
        if code not in old or code not in new or _differ(old[code], new[code])
    ]


def differs_only_in_evidence(before: TaggedClaim, after: TaggedClaim) -> bool:
    """Tags may differ too. The claim file's other keys may not: a judge could be sent them."""
    same_evidence = replace(before.spec, evidence=after.spec.evidence)
    return before.spec != after.spec == same_evidence and before.extras == after.extras


def _differ(before: TaggedClaim, after: TaggedClaim) -> bool:
    return (before.spec, before.tags) != (after.spec, after.tags) or differs_in_file(before, after)


def _parts(claim: TaggedClaim | None) -> dict[str, str]:
    if claim is None:
        return {}
    spec = claim.spec
    evidence = (
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for item in spec.evidence
        for key, value in sorted(item.items())
        if value is not None
    )
    return {
        "Claim": spec.text,
        "Must include": "\n".join(spec.points),
        "Must not include": "\n".join(spec.forbidden),
        "Traps": "\n".join(spec.traps),
        "Rubric": spec.rubric,
        "Evidence": "\n".join(evidence),
        "Tags": "\n".join(f"{name}: {value}" for name, value in sorted(claim.tags.items())),
    }


def _compare(before: str, after: str) -> list[Piece]:
    old, new = (re.findall(r"\n|[^\S\n]+|\S+", text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS:
        old, new = [before], [after]
    pieces = []
    matcher = SequenceMatcher(lambda token: token == " ", old, new, autojunk=False)
    for action, i, j, k, m in matcher.get_opcodes():
        removed, added = "".join(old[i:j]), "".join(new[k:m])
        if action == "equal":
            pieces.append(Piece(removed))
        else:
            pieces += [Piece(removed, is_old=True), Piece(added, is_new=True)]
    return [piece for piece in pieces if piece.text]
