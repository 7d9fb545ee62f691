import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

from judging.core.claims import ClaimSpec
from judging.core.errors import InputError
from judging.core.formats.claimfiles import read_claims
from judging.llm.config import configure
from judging.llm.parse_reply import UnreadableReply
from judging.llm.protocol_file import read_from_disk, read_uploads
from tests.support.protocols import PLAIN, PROTOCOL, SYSTEM, read, write

CLAIMS = """\
- claim_id: K-1
  claim_text: Kilns run hot.
  match: {rubric: "{book}", must_include: [Öfen]}
"""
CLAIM = ClaimSpec("K-1", "Hot.", ("Hot.",), ("Cold.",), traps=("Ice.",))
REPLY = {
    "wanted": [{"found": True, "quotes": ["hot"], "note": "ignored"}],
    "banned": [{"found": False, "quotes": ["N/A"]}],
    "why": "Stated.",
    "coverage": " ALL",
    "verdict": "missing",
}


def test_a_request_is_the_file_and_nothing_else(tmp_path):
    system, own = read_from_disk(write(tmp_path))
    config = configure("openai:wren", instructions=system, own_protocol=own)
    claim = read_claims({"c.yaml": CLAIMS.encode()}).claims[0].sourced
    prompt = config.prompt_for(" {claim} \\1\n", claim)

    assert prompt.system == SYSTEM
    assert prompt.user == (
        'Fact: {\n  "ref": "K-1",\n  "where": null,\n  "rubric": {\n    "rubric": "{book}",\n'
        '    "must_include": [\n      "Öfen"\n    ]\n  }\n}\n'
        "<essay> {claim} \\1\n</essay> Use {braces}."
    )
    assert (prompt.shared_by_book, config.reply_format) == ("", "text")
    assert config.protocol.prompt_digest(system) == hashlib.sha256(SYSTEM.encode()).hexdigest()
    book_first = own.model_copy(update={"user": "A{book}B{claim}C"}).build_prompt("s", "b", claim)
    assert (book_first.shared_by_book, book_first.shared_by_cell[-2:]) == ("AbB", "}C")


def test_the_digest_covers_what_a_protocol_does_and_not_how_it_is_saved():
    system, own = read()
    assert own.digest(system)[:16] == "1530a686317c1cf7"  # stored and published: never edit this
    assert read("\ufeff# A remark\n" + PROTOCOL.replace("\n", "\r\n")) == (system, own)
    for text in (PROTOCOL, PLAIN):
        for prompt in (system, "a\u2028b\tc\n\n", "null"):
            written = read(text)[1].as_file(prompt)
            assert read_uploads("p.yaml", written.encode(), {}) == (prompt, read(text)[1])
    reordered = PROTOCOL.replace("ref: claim_id\n  where: scope", "where: scope\n  ref: claim_id")
    others = [read(text)[1].digest(system) for text in (PLAIN, reordered)]
    assert len({own.digest(system), own.digest(system.strip()), *others}) == 4


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("system_file:", "system: Hi\nsystem_file:", "line 2: Give the system prompt once"),
        ("prompts/marker.txt", "../marker.txt", "line 1: system_file .* no '..'"),
        ("prompts/marker.txt", "/marker.txt", "line 1: system_file .* under the protocol"),
        ("prompts/marker.txt", "other.txt", "line 1: .* Upload other.txt together"),
        ("{book}", "{Book}", "line 2: user must have {book} exactly once"),
        ("{claim}", "", "line 2: user must have {claim}"),
        ("where: scope", "where:", "line 5: where is missing or empty"),
        ("where: scope", "where: tags", "line 5: A claim's tags"),
        ("where: scope", "where: !!python/name:len", "line 5: The YAML tag"),
        ("where: scope", "ref: scope", "line 5: The key 'ref' is a duplicate"),
        ("points:", "pionts:", "line 8: The key 'pionts' is unknown here. Did you mean points"),
        ("points: wanted", "points: [a]", "line 8: points must be text"),
        ("  forbidden: banned\n", "", "line 14: if_forbidden_found needs"),
        ("    from: coverage\n", "", "line 13: from is missing"),
        ("some: partial", "some: half", "line 14: 'half' is not a verdict"),
        ("some: partial", "all: partial", "line 14: 'all' is empty, or repeats"),
        ("  verdict:", "  verdikt:", "(?s)line 8: verdict is missing.*line 12: The key 'verdikt'"),
        (PROTOCOL, "Just a prompt.", "line 1: A protocol file is a YAML mapping"),
    ],
)
def test_a_mistake_is_named_with_its_line(right, wrong, said):
    with pytest.raises(InputError, match=said) as error:
        read(PROTOCOL.replace(right, wrong))
    assert str(error.value).startswith("marker.yaml, line ")


def test_the_system_file_must_be_under_the_protocols_folder(tmp_path):
    (folder := tmp_path / "judge").mkdir()
    path, prompt = write(folder), folder / "prompts" / "marker.txt"
    prompt.rename(folder / "inside.txt")
    with pytest.raises(InputError, match=r"line 1: .* no such file"):
        read_from_disk(path)
    prompt.symlink_to(folder / "inside.txt")
    assert read_from_disk(path)[0] == SYSTEM
    (folder / "inside.txt").rename(tmp_path / "outside.txt")
    (folder / "inside.txt").symlink_to(tmp_path / "outside.txt")
    with pytest.raises(InputError, match=r"line 1: .* a link to a file outside"):
        read_from_disk(path)


def test_the_verdict_follows_the_files_rule_and_what_a_reply_lacks_is_absent():
    def reply(text=PROTOCOL, claim=CLAIM, **changes):
        return read(text)[1].read_reply(json.dumps(REPLY | changes), claim)

    assert reply().model_dump() == {
        "points": [{"quotes": ["hot"], "found": True}],
        "forbidden": [{"quotes": [], "found": False}],
        "justification": "Stated.",
        "book_evidence": None,
        "verdict": "correct",
    }
    assert reply(banned=[{"found": True, "quotes": "cold"}]).verdict == "contradicted"
    assert reply(wanted=None, banned=None, claim=replace(CLAIM, forbidden=())).points == []
    plain = reply(PLAIN)
    assert (plain.verdict, plain.points, plain.justification) == ("missing", [], "")
    for spoilt in ({"coverage": "most"}, {"wanted": []}, {"banned": None}, {"banned": ["no"]}):
        with pytest.raises(UnreadableReply, match=next(iter(spoilt))):
            reply(**spoilt)


def test_the_manuals_example_is_a_protocol_file():
    manual = (Path(__file__).parents[3] / "docs" / "protocols.md").read_text()
    example = manual.partition("```yaml\n")[2].partition("```")[0]
    own = read_uploads("marker.yaml", example.encode(), {})[1]
    assert own.read_reply(json.dumps(REPLY), CLAIM).verdict == "correct"
