import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.claims import ClaimSpec, TaggedClaim
from judging.core.errors import InputError
from judging.core.formats.claimfiles import read_claims, write_claims
from judging.core.formats.jsonfile import load_json

FULL = """\
- claim_id: K-03A
  claim_name: null
  claim_text: The kiln cools for two days.
  narration: narrated
  acquisition: Stated
  requires_commit_history: true
  requires_runtime_logs: false
  scope: {product_area: Firing}
  evidence:
  - {path: kiln.py, commit_hash: 12e3456, sql: null}
  match:
    must_include: [Cooling takes two days.]
    must_not_include: []
    rubric: Accept 48 hours.
  traps: [Cooling takes a night.]
"""
SHORT = """\
- id: 7
  text: Glaze is mixed at the café.
  must_include: It is mixed at the café.
  tags: {room: yard, heat: off}
"""
MAP = {"claims": {"K-03A": {"shape": "Rule", "shape_v1_auto": "x", "temporal": "Now"}}}
FILES = {
    "a.yaml": FULL.encode(),
    "b.yml": SHORT.encode(),
    "category_maps.json": json.dumps(MAP).encode(),
    "claim.schema.json": b"not read",
    "._a.yaml": b"\0\5\26\7",
}


def problems(**files):
    with pytest.raises(InputError) as refusal:
        read_claims({f"{name}.yaml": text.encode() for name, text in files.items()})
    return [str(problem) for problem in refusal.value.problems]


def test_a_full_claim_is_read_with_its_tags():
    claim = read_claims(FILES).claims[0]
    assert claim.spec == ClaimSpec(
        code="K-03A",
        text="The kiln cools for two days.",
        points=("Cooling takes two days.",),
        traps=("Cooling takes a night.",),
        rubric="Accept 48 hours.",
        evidence=({"path": "kiln.py", "commit_hash": "12e3456", "sql": None},),
    )
    assert claim.tags == {
        "narration": "narrated",
        "history": "history",
        "shape": "Rule",
        "temporal": "Now",
        "acquisition": "Stated",
        "product_area": "Firing",
    }


def test_a_home_made_claim_needs_an_id_a_text_and_a_point():
    claim = read_claims(FILES).claims[1]
    assert (claim.spec.code, claim.spec.points) == ("7", ("It is mixed at the café.",))
    assert claim.tags == {"room": "yard", "heat": "off"}


def test_strata_are_the_layouts_own_then_the_declared_tags():
    assert read_claims(FILES).strata == ["narration", "history", "shape", "room", "heat"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    saved = SHORT.replace("\n", "\r\n").encode(encoding)
    assert read_claims({"b.yaml": saved}) == read_claims({"b.yaml": SHORT.encode()})


def test_all_problems_are_reported_with_file_claim_and_cause():
    found = problems(
        a="- {id: A, text: t, must_include: [{colon: here}], must_not_includes: [x]}\n- just text",
        b="- {id: A, match: {must_include: [p], rubrik: r}}\n- {id: a/b, text: t, points: [p]}",
        c="- id: [",
    )
    expected = [
        "c.yaml, line 1: This is not valid YAML",
        "a.yaml, claim A: Item 1 of must_include must be text",
        "a.yaml, claim A: The key 'must_not_includes' is unknown. Did you mean must_not_include?",
        "a.yaml, claim number 2: A claim is a mapping",
        "b.yaml, claim A: match has the unknown key 'rubrik'",
        "b.yaml, claim A: claim_text is missing",
        "b.yaml, claim A: This id is already used in a.yaml",
        "b.yaml, claim a/b: claim_id may contain only",
        "b.yaml, claim a/b: must_include is missing",
    ]
    assert [line[: len(start)] for line, start in zip(found, expected, strict=True)] == expected


def test_files_without_claims_are_refused():
    assert "no claims" in problems(a="# nothing yet")[0]


def test_written_claims_read_back_the_same():
    claims = read_claims(FILES)
    written = write_claims(claims.claims)
    assert read_claims(written) == claims
    assert b"requires_commit_history: true" in written["claims.yaml"]


def test_edited_tags_survive_writing():
    edited = [
        TaggedClaim(claim.spec, {"room": "shed", "narration": "excavated"}, claim.extras)
        for claim in read_claims(FILES).claims
    ]
    assert [c.tags for c in read_claims(write_claims(edited)).claims] == [c.tags for c in edited]


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")).filter(str.strip)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(text=TEXT | st.sampled_from(["null", "~", "1e3", "e\u0301"]), point=TEXT)
def test_any_text_keeps_its_digest(text, point):
    spec = ClaimSpec("A", text, (point,), (point,), (text,), text, ({"sql": point},))
    [claim] = read_claims(write_claims([TaggedClaim(spec)])).claims
    assert claim.spec.digest == spec.digest


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n"a": }', "line 2"),
        (b'{"a": 1, "a": 2}', "twice"),
        (b'["\\u0000"]', "NUL"),
        (b'{"\\ud800": 1}', "surrogate"),
        (b"[NaN]", "finite"),
        (b"[1e999]", "finite"),
        (b"[" * 40 + b"]" * 40, "nested"),
        (b"[" * 100_000, "nested"),
    ],
)
def test_json_that_cannot_be_stored_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        load_json(data, "x.json")


def test_a_tag_typed_in_several_ways_makes_one_group():
    areas = ["Billing.", "billing", "billing", "C++", "C#"]
    text = "".join(
        f"- {{id: K{n}, text: t, must_include: [p], tags: {{area: '{area}'}}}}\n"
        for n, area in enumerate(areas)
    )
    claims = read_claims({"a.yaml": text.encode()}).claims
    assert [claim.tags["area"] for claim in claims] == ["billing"] * 3 + ["C++", "C#"]
