"""What release 1.0.0 stored keeps its meaning as the code changes. Never edit a digest here."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import portal
from judging import judges
from judging.core import offline
from judging.core.claims import ClaimSpec, claim_set_digest
from judging.core.digests import digest_bytes, digest_json, mint_label
from judging.core.errors import InputError
from judging.core.formats.claimfiles import read_claims
from judging.llm.config import configure
from judging.llm.prompt import DEFAULT_INSTRUCTIONS
from judging.llm.protocols import PROTOCOLS
from judging.models import Judge
from leaderboard.workflow.status import status_of
from tests.support.factories import drain, make_benchmark, make_entry
from tests.support.llm import make_llm_judge

CLAIM = ClaimSpec(
    "K-1",
    "Die Öfen run hot.",
    ("They run hot.",),
    ("They run cold.",),
    ("Ice.",),
    "Be kind.",
    ({"path": "kiln.py", "lines": [1, 2]},),
)


def test_the_digests_of_claims_and_labels():
    assert CLAIM.digest == "39bd84d7faccf1f5c0afec0aceadee34a0bd1dbcba942214ec470c8526d255e5"
    assert ClaimSpec("bare").digest[:16] == "07b7ed56e6146d5f"
    assert claim_set_digest([CLAIM], None)[:16] == "b501cfd817ad9d8d"
    assert claim_set_digest([CLAIM], {"tables": ["a.b"]})[:16] == "ac4c720f6b0df20f"
    assert mint_label("n", "e", 1) == "566edd866daa"


def test_a_new_field_changes_a_claims_digest_only_when_it_is_set():
    @dataclass(frozen=True)
    class Later(ClaimSpec):
        hints: tuple = ()

    assert Later(**vars(CLAIM)).digest == CLAIM.digest
    assert Later(**vars(CLAIM), hints=("Look at the kiln.",)).digest != CLAIM.digest


def test_the_wording_schema_and_parser_of_protocol_1():
    protocol = PROTOCOLS["1"]
    assert protocol.prompt_digest(DEFAULT_INSTRUCTIONS)[:16] == "3af9c278c94c65cf"
    assert protocol.prompt_digest("Be strict.")[:16] == "971cde72d5b7c974"
    assert digest_bytes(json.dumps(protocol.reply_schema).encode())[:16] == "19fd8d3a018fd2cf"
    reply = {
        "points": [{"quotes": ["hot"], "found": True}],
        "forbidden": [{"quotes": [], "found": False}] * 2,
        "justification": "Stated.",
        "book_evidence": "weak",
        "verdict": "correct",
    }
    read = protocol.read_reply(json.dumps(reply | {"confidence": 1}), CLAIM)
    assert read.model_dump(mode="json", exclude_defaults=True) == reply


def test_a_new_protocol_reaches_only_new_judges(db, provider, monkeypatch):
    benchmark = make_benchmark(needs_approval=False, run_count=1)
    old = make_llm_judge(provider, "old", official_for=benchmark, passes=1)
    first = PROTOCOLS["1"]

    def build_prompt(*parts):
        built = first.build_prompt(*parts)
        return replace(built, system=f"{built.system} Be brief.")

    schema = first.reply_schema | {"description": "Second schema"}
    second = replace(
        first, build_prompt=build_prompt, prompt_digest=digest_json, reply_schema=schema
    )
    monkeypatch.setitem(PROTOCOLS, "2", second)

    def sent_for_an_upload():
        provider.reset()
        entry = make_entry(benchmark)
        drain()
        entry.refresh_from_db()
        assert status_of(entry).name == "judged"
        sent = json.dumps(provider.requests[-1].body)
        return "Be brief." in sent, "Second schema" in sent

    assert make_llm_judge(provider, "old", passes=1) == old
    assert sent_for_an_upload() == (False, False)
    make_llm_judge(provider, "new", official_for=benchmark, passes=1)
    assert sent_for_an_upload() == (True, True)


def test_a_judge_stored_before_a_setting_existed_can_be_added_again(db):
    judge = judges.add_judge(judges.define_judge("wren", configure("openai:wren", timeout=60)))
    Judge.objects.update(settings={"timeout": 60})
    assert judges.define_judge("wren", configure("openai:wren", timeout=60)) == judge
    with pytest.raises(InputError, match="already a judge named wren"):
        judges.define_judge("wren", configure("openai:wren", timeout=60, temperature=1))


def test_the_offline_judge_gives_other_replies_only_under_another_version():
    demo = Path(portal.__file__).parent / "ops" / "demo_benchmark"
    claims = read_claims({p.name: p.read_bytes() for p in sorted(demo.glob("claims/*"))}).claims
    matchers = [offline.OfflineJudge(p.read_text()) for p in sorted(demo.rglob("book_r*.md"))]
    replies = [matcher.judge(claim.spec) for matcher in matchers for claim in claims]
    findings = [(r.verdict, [(p.found, p.quotes) for p in r.points]) for r in replies]
    assert digest_json(findings)[:16] == {"terms-2": "2e92ffb740c1e0e6"}[offline.VERSION]
