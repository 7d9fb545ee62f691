import json
from dataclasses import replace

from judging.core.formats.claimfiles import read_claims, source_after_edit, write_claims
from judging.core.formats.claimsource import sources_digest, values_in

FILE = b"""\
- id: 7
  text: Kilns run hot.
  tags: {area: firing}
  scope: {zone: b, since: 1.10, open: yes, day: 2020-01-02, hash: 41e3537, n: "3", far: .inf}
  evidence:
  - {path: kiln.py, lines: [4, 9], note: ~}
  - A line.
  must_include: It is hot.
"""
CLAIM = read_claims({"c.yaml": FILE}).claims[0]


def test_a_source_has_the_files_order_and_types_and_survives_writing():
    assert json.dumps(values_in(CLAIM.source)) == (
        '{"id": 7, "text": "Kilns run hot.", "scope": {"zone": "b", "since": 1.1, "open": true, '
        '"day": "2020-01-02", "hash": "41e3537", "n": "3", "far": ".inf"}, "evidence": [{"path": '
        '"kiln.py", "lines": [4, 9], "note": null}, "A line."], "must_include": "It is hot."}'
    )
    assert CLAIM.extras["scope"]["since"] == "1.10"
    [again] = read_claims(write_claims([CLAIM])).claims
    assert (again, again.source) == (CLAIM, CLAIM.source)
    assert (
        sources_digest([CLAIM])[:16] == "283db7eeac1f7c19"
    )  # stored and published: never edit this
    assert sources_digest([CLAIM, replace(CLAIM, source="")]) == ""


def test_an_edit_changes_only_what_was_edited():
    evidence = ({"lines": ["4", "9"], "note": None, "path": "oven.py"},)
    edited = replace(
        CLAIM, spec=replace(CLAIM.spec, text="Hot.", evidence=evidence, traps=("Ice",))
    )
    expected = values_in(CLAIM.source) | {"text": "Hot.", "traps": ["Ice"]}
    expected["evidence"] = [{"path": "oven.py", "lines": [4, 9], "note": None}]
    source = source_after_edit(CLAIM.source, edited)
    assert json.dumps(values_in(source)) == json.dumps(expected)
    [again] = read_claims(write_claims([edited])).claims
    assert (again, again.source) == (edited, source)
