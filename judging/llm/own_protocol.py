"""A benchmark's own protocol: the request that it sends, and how it reads a reply.

Judges are pinned to this behaviour. A new key needs a default that means "as before".
"""

import json
import math
import re
from functools import lru_cache
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from judging.core.claims import ClaimSpec, SourcedClaim
from judging.core.digests import digest_bytes, digest_json
from judging.core.formats.claimsource import values_in
from judging.core.formats.text import storable
from judging.core.replies import Finding, Reply
from judging.core.verdicts import Outcome
from judging.llm.parse_reply import UnreadableReply
from judging.llm.prompt import Prompt
from judging.llm.reply_json import find_reply

_EVIDENCE: dict[str | None, Literal["specific", "weak", "none"]] = {
    "specific": "specific",
    "weak": "weak",
    "none": "none",
}

_PLACEHOLDER = re.compile(r"(\{book\}|\{claim\})")


class _Answered(BaseModel):
    found: bool
    quotes: list[str] | str | None = None


_ANSWERS = TypeAdapter(list[_Answered])


class OwnProtocol(BaseModel):
    """A protocol file, apart from its system prompt, which the judge stores as its prompt."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    user: str
    # Each key of the claim's JSON, and the claim file's key that fills it. Pairs keep their order.
    claim: tuple[tuple[str, str], ...]
    # The reply's keys. An empty one means that the reply does not have it.
    verdict: str
    points: str = ""
    forbidden: str = ""
    justification: str = ""
    book_evidence: str = ""
    no_quote: str = ""
    verdict_map: tuple[tuple[str, Outcome], ...] = ()
    if_forbidden_found: Outcome | None = None

    def digest(self, system: str) -> str:
        """Covers all that the protocol does, but not the file's comments or layout."""
        return digest_json([system, self.model_dump(mode="json", exclude_defaults=True)])

    def build_prompt(self, system: str, book_text: str, claim: ClaimSpec) -> Prompt:
        values = {"{book}": book_text, "{claim}": self.claim_json(claim)}
        pieces = _PLACEHOLDER.split(self.user)
        # One pass, so that a placeholder in a book or a claim stays text.
        filled = [values.get(piece, piece) for piece in pieces]
        first, rest = "".join(filled[:3]), "".join(filled[3:])
        if pieces[1] == "{book}":
            return Prompt(system, book=first, claim=rest)
        return Prompt(system, book=rest, claim=first, claim_first=True)

    def claim_json(self, claim: ClaimSpec) -> str:
        """A claim without a source, as in a trial or an estimate, gives the keys that it has."""
        source = claim.source if isinstance(claim, SourcedClaim) else ""
        return _claim_json(self.claim, source or _stand_in_source(claim))

    def read_reply(self, raw: str, claim: ClaimSpec) -> Reply:
        reply = find_reply(raw, self.verdict)
        verdict = self._verdict(reply[self.verdict])
        points = self._findings(reply, self.points, {len(claim.points)})
        # Traps are answered only if the protocol sends them and asks for them.
        counts = {len(claim.forbidden), len(claim.must_not_say)}
        forbidden = self._findings(reply, self.forbidden, counts)
        if self.if_forbidden_found and claim.forbidden and not forbidden:
            raise UnreadableReply(f"It has no {self.forbidden}, which the verdict depends on.")
        if self.if_forbidden_found and any(finding.found for finding in forbidden):
            verdict = self.if_forbidden_found
        reason = reply.get(self.justification) if self.justification else ""
        evidence = word(reply.get(self.book_evidence)) if self.book_evidence else ""
        return Reply(
            points=points,
            forbidden=forbidden,
            justification=storable(reason) if isinstance(reason, str) else "",
            book_evidence=_EVIDENCE.get(evidence),
            verdict=verdict,
        )

    def as_file(self, system: str) -> str:
        """One protocol file that gives this protocol again, with the same digest."""
        rule = {"map": {said: str(verdict) for said, verdict in self.verdict_map}}
        rule |= self.model_dump(mode="json", include={"if_forbidden_found"})
        rule = {key: value for key, value in rule.items() if value}
        reply = self.model_dump(include=set(OPTIONAL_REPLY_KEYS), exclude_defaults=True)
        reply["verdict"] = {"from": self.verdict, **rule} if rule else self.verdict
        document = {"system": system, "user": self.user, "claim": dict(self.claim), "reply": reply}
        style: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": math.inf}
        return str(yaml.dump(document, Dumper=_BlockDumper, **style))

    def _verdict(self, said: object) -> Outcome:
        known = dict(self.verdict_map) or {outcome.value: outcome for outcome in Outcome}
        if word(said) not in known:
            raise UnreadableReply(f"Its {self.verdict} is not one of {', '.join(known)}.")
        return known[word(said)]

    def _findings(self, reply: dict[str, Any], key: str, counts: set[int]) -> list[Finding]:
        if not key or reply.get(key) is None:
            return []
        try:
            answers = _ANSWERS.validate_python(reply[key])
        except ValidationError:
            raise UnreadableReply(f"Its {key} is not a list of found and quotes.") from None
        if len(answers) not in counts:
            raise UnreadableReply(f"Its {key} has {len(answers)} items, not {min(counts)}.")
        return [Finding(found=each.found, quotes=self._quotes(each.quotes)) for each in answers]

    def _quotes(self, given: list[str] | str | None) -> list[str]:
        quotes = [given] if isinstance(given, str) else given or []
        return [storable(quote) for quote in quotes if word(quote) not in ("", word(self.no_quote))]


OPTIONAL_REPLY_KEYS = ("points", "forbidden", "no_quote", "justification", "book_evidence")


def system_digest(system: str) -> str:
    """What judge records publish as `prompt_sha256`."""
    return digest_bytes(system.encode())


def word(value: object) -> str:
    """A reply's value as a protocol file writes it, such as `true` or `2`."""
    return "" if value is None else str(value).strip().lower()


@lru_cache(maxsize=1024)
def _claim_json(keys: tuple[tuple[str, str], ...], source: str) -> str:
    values = values_in(source)
    return json.dumps({sent: values.get(key) for sent, key in keys}, indent=2, ensure_ascii=False)


def _stand_in_source(claim: ClaimSpec) -> str:
    """The claim under every key that a claim file may use."""
    match = {"must_include": claim.points, "must_not_include": claim.forbidden}
    rubric = match | {"rubric": claim.rubric}
    names = {"claim_id": claim.code, "id": claim.code, "claim_text": claim.text, "text": claim.text}
    return json.dumps(
        names | rubric | {"match": rubric, "traps": claim.traps, "evidence": claim.evidence}
    )


class _BlockDumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Other line breaks survive only as escapes.
        style = '"' if re.search("[\x85\u2028\u2029]", text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_BlockDumper.add_representer(str, _BlockDumper.represent_text)
