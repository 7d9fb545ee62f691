"""The calls that NovaMart recorded in its judge study, answered again by the loopback provider."""

import json

from judging.core.formats.claimfiles import read_claims

CURRENT, OTHER_MODEL, FIRST = (
    "claude-haiku-5-5__V5H6",
    "gpt-6-luna__V5",
    "claude-haiku-5-5__v1prompt",
)


def calls_of(novamart, configuration):
    path = novamart / "scoring/judges/validation/outputs" / configuration / "pass1.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()]


def book_of(novamart, call):
    return novamart / "submissions" / call["entry"] / f"{call['book']}.md"


def claims_of(novamart):
    files = {path.name: path.read_bytes() for path in (novamart / "claims").iterdir()}
    return {claim.spec.code: claim for claim in read_claims(files).claims}
