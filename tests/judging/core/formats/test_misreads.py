"""What people type into YAML is read as they meant it, or they are told."""

from contextlib import contextmanager

import pytest

from judging.core.errors import InputError
from judging.core.formats.claimfiles import read_claims, write_claims
from judging.core.formats.claimsource import retyped_in
from judging.core.formats.text import decode_text
from judging.core.formats.warnings import reporting_warnings
from judging.core.formats.yamlfile import load_marked_yaml, load_yaml

CLAIM = "- id: K-1\n  text: The fare rose.\n  must_include: [The fare rose.]\n"


@contextmanager
def listening():
    told = []
    with reporting_warnings(told.append):
        yield told


def claim_warnings(text, **others):
    with listening() as told:
        read_claims({"c.yaml": text.encode(), **others})
    return told


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("a: 1\nnotes: see #12", "line 2, notes: ' #' begins a comment"),
        ("name: Agent # 2", "line 1, name: ' #' begins"),
        ("name: Café 智能体 #general", "line 1, name: ' #' begins"),
        ("text: The # of orders rose", "line 1, text: ' #' begins"),
        ("rubric: #1 matters most\nb: 1", "line 1, rubric: ' #' begins"),
        ("text: The refund of order\n  #4411 was made twice.", "line 1, text: ' #' begins"),
        ("traps:\n- It is in\n  #billing", "line 2, traps: ' #' begins"),
        ("traps: [Fares rose in Oslo, Bergen and Turku.]", "line 1, traps: A comma in [...]"),
        ("traps: [Some fares e.g., night fares rose.]", "line 1, traps: A comma in [...]"),
        ("sizes: [1,5, 2]", "line 1, sizes: A comma in [...] ends an item, so '1' and '5'"),
        ("{note: Fares rose, then fell, a: b}", "line 1, note: A comma in {...}"),
        ("traps:\n  - One.\n   - Two.", "line 2, traps: The line '- Two.' was joined"),
        ("traps:\n  -One\n  -Two", "line 2, traps: The line '-Two' was joined"),
        ("name: Heron\n  version:two", "line 1, name: The line 'version:two' was joined"),
        (r'path: "C:\new"', "line 1, path: In double quotes"),
        (r'path: "jobs\nightly.py"', "line 1, path: In double quotes"),
        (r'text: "It uses \beta"', "line 1, text: In double quotes"),
        ("name: &Co agent", "line 1, name: YAML reads '&Co' as a marker"),
        ("text: ! Fares rose", "line 1, text: YAML reads '!' as a marker"),
        ("rubric: >5\nb: 1", "line 1, rubric: YAML reads '>5' as a marker"),
        ("kind: NULL", "line 1, kind: YAML reads 'NULL' as no value"),
    ],
)
def test_a_value_that_yaml_changes_gets_a_warning(text, start):
    for saved in (text.encode(), text.replace("\n", "\r\n").encode("utf-16")):
        with listening() as told:
            load_yaml(saved, "f.yaml")
        assert [each[: len(start) + 8] for each in told] == [f"f.yaml, {start}"]


def test_ordinary_yaml_gets_no_warning():
    text = r"""
# A comment.
runs: 3 # one for each book
days: 7 #a week
effort: high # or low
model:   # the model
notes: Fine  # 2 runs were restarted
text: The fare rose. # checked
brief: |
  # Task
  Order #4411
   - is a list
rubric: "Order #4411,\nor C:\\temp" # quoted
citation: C# and a#b
must_include: # the points
  - The fare rose
  # - The fare fell
  - &point It rose in March.
must_not_include: [The fare fell., "It fell, then rose", *point]
traps: [one, two]
costs: [12,9,11]
tags: {area: billing, owner: , kind: null}
"""
    with listening() as told:
        assert load_yaml(text.encode(), "f.yaml")["citation"] == "C# and a#b"
    assert told == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLAIM.replace("The fare rose.", "Order #4411 was refunded", 1), "line 2, text: ' #' beg"),
        (CLAIM + "  traps: [It cost 1,200 euros.]", "line 4, traps: A comma .*'It cost 1' and"),
        ("- {id: K, text: It rose, then fell, must_include: [p]}", "line 1, text: A comma"),
        (CLAIM + "  match: {forbidden: [x]}", "claim K-1: .*Did you mean must_not_include"),
        (CLAIM + "  traps: [{text: x, weight: -8}]", "claim K-1: .*Weights are not used"),
    ],
)
def test_a_claim_that_is_surely_misread_is_refused(text, message):
    with pytest.raises(InputError, match=f"^c.yaml, {message}"):
        claim_warnings(text)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        *(
            (f"{key}: [It fell.]", "Did you mean must_not_include?")
            for key in ("forbidden", "must_exclude", "shouldNotSay", "Wrong answers", "avoid")
        ),
        ("forbidden: It fell.", "Did you mean must_not_include?"),
        ("pitfalls: [It fell.]", "Did you mean traps?"),
        ("should_include: [It rose.]", "Did you mean must_include?"),
        ("evidance: [fares.py]", "Did you mean evidence?"),
        ("tag: {area: fares}", "Did you mean tags?"),
        ("evidence: [{commit: ab12cd3}]", "Did you mean commit_hash?"),
        *((f"{key}: -8", "weights are not used") for key in ("weight", "Points", "max_score")),
        ("enabled: false", "every claim is judged"),
        ("aliases: [toll]", "unless a judge's protocol file sends it"),
        ("requires_runtime_logs: y", "is read as false"),
        ("traps: |\n    - One.\n    - Two.", "is read as one statement"),
    ],
)
def test_a_key_that_does_not_count_gets_a_warning_and_is_kept(line, words):
    [warning] = claim_warnings(f"{CLAIM}  {line}\n")
    assert warning.startswith("c.yaml, claim K-1: ") and words in warning
    claims = read_claims({"c.yaml": f"{CLAIM}  {line}\n".encode()})
    assert read_claims(write_claims(claims.claims)) == claims


def test_tags_get_no_warning_and_a_repeated_key_gets_one():
    tags = "  area: fares\n  notes: Ask finance.\n  claim_type: static\n  tags: {weight: heavy}\n"
    assert claim_warnings(CLAIM + tags) == []
    many = "".join(f"{CLAIM}  weight: 2\n  avoid: [x]\n".replace("-1", f"-{n}") for n in range(30))
    assert ["This happens 30 times" in each for each in claim_warnings(many)] == [True, True]


def test_what_is_beside_the_claims_is_not_dropped_silently():
    mapped = {"category_maps.json": b'{"claims": {"K-01": {"area": "fares"}}}'}
    beside, unmatched = claim_warnings(f"defaults: {{rubric: x}}\nclaims:\n{CLAIM}", **mapped)
    assert "not defaults" in beside and "has the id K-01" in unmatched


def test_values_that_a_protocol_file_would_change_are_found():
    marked = load_marked_yaml(b"{a: [010, 1.10, '010', 7, true], b: {c: no}}", "c.yaml")
    assert list(retyped_in(marked)) == [("010", "8"), ("1.10", "1.1"), ("no", "false")]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *(("智能体", "gbk"), ("Лиса", "cp1251"), ("Żółw", "cp1250"), ("Ağaç", "cp1254")),
        *(("きつね", "cp932"), ("きつね", "iso2022_jp"), ("여우", "cp949"), ("Zoë", "mac_roman")),
    ],
)
def test_short_legacy_text_is_read_right_or_shown_with_its_encoding(word, encoding):
    for text in (word, f"system_name: {word}\n", f"entry,item,result\n{word},t1,pass\n"):
        with listening() as told:
            read = decode_text(text.encode(encoding), "f")
        assert read == text or "It was read as" in told[0]
