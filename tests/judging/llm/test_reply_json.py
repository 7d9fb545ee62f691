import json

import pytest

from judging.core.claims import ClaimSpec
from judging.llm.config import configure
from judging.llm.parse_reply import UnreadableReply
from judging.llm.protocols import PROTOCOLS
from judging.llm.reply_json import find_reply

REPLY = {"notes": [{"quote": "it's </think> hot", "verdict": "correct"}], "verdict": "partial"}
TEXT = json.dumps(REPLY)
DRAFT = '{"verdict": "correct"}'


@pytest.mark.parametrize(
    "raw",
    [
        f"Here it is:\n```json\n{TEXT}\n```\n",
        f"Perhaps {DRAFT}. No.</think>\n{TEXT}",
        f"<think>{DRAFT}</think>{TEXT}",
        f'{{"notes": [{{"quote": "unfinished </think>{TEXT}',
        TEXT.replace("'", "\\'"),
        TEXT.replace("}]", "},]"),
    ],
)
def test_a_reply_is_found_after_reasoning_and_despite_slips(raw):
    assert find_reply(raw, "verdict") == REPLY


def test_no_part_of_a_reply_gives_a_verdict():
    slipped = TEXT.replace("'", "\\'")
    cut = [f"{DRAFT}</think>{text[:end]}" for text in (TEXT, slipped) for end in range(len(text))]
    broken = TEXT.replace("[", '"a "b" c", "more": [')
    for raw in (*cut, TEXT[:-1], broken, f"<think>{DRAFT}", DRAFT + TEXT, '{"a": ' * 5000):
        with pytest.raises(UnreadableReply):
            find_reply(raw, "verdict")


def test_new_judges_get_this_parser_with_the_same_wording():
    reply = {
        "points": [],
        "justification": "It's so.",
        "book_evidence": "none",
        "verdict": "missing",
    }
    raw, claim = f"{DRAFT}</think>" + json.dumps(reply).replace("'", "\\'"), ClaimSpec("K")
    new, old = configure("openai:wren").protocol, PROTOCOLS["1"]
    assert new.read_reply(raw, claim).justification == "It's so."
    assert new.prompt_digest("Be strict.") == old.prompt_digest("Be strict.")
    for protocol, spoilt in (
        (old, raw),
        *((p, json.dumps(reply | {"book_evidence": None})) for p in (old, new)),
    ):
        with pytest.raises(UnreadableReply):
            protocol.read_reply(spoilt, claim)
