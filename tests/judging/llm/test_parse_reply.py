import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.claims import ClaimSpec
from judging.llm.parse_reply import UnreadableReply, read_reply

CLAIM = ClaimSpec("F-1", "Ferries run.", ("Ferries run.",))


def reply(**changes):
    fields = {
        "points": [{"quotes": ["ferries {do} run"], "found": True}],
        "forbidden": [],
        "justification": "Stated.",
        "book_evidence": "weak",
        "verdict": "correct",
    }
    return json.dumps({key: value for key, value in (fields | changes).items() if value != "omit"})


@pytest.mark.parametrize(
    "raw",
    [
        reply(),
        f"```json\n{reply()}\n```",
        f'Here is {{"my" answer}}:\n{reply()}\nAnything else?',
        f"<think>Perhaps {reply(verdict='missing')}</think>{reply()}",
        reply(verdict=" Correct", book_evidence="WEAK"),
        reply(forbidden="omit"),
        reply(confidence=0.9),
        reply() + reply(),
    ],
)
def test_a_reply_is_read_whatever_surrounds_it(raw):
    assert read_reply(raw, CLAIM).model_dump() == json.loads(reply())


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("", "no JSON object"),
        ("correct", "no JSON object"),
        (reply()[:-1], "no JSON object"),
        (f"<think>Perhaps {reply()}", "no JSON object"),
        (f'{{"example": {reply()}, "verdict": "mis', "no JSON object"),
        ('{"a":' * 100_000, "no JSON object"),
        (f"The book says {reply()}. I say {reply(verdict='missing')}", "several different"),
        (reply(verdict="mostly"), "verdict"),
        (reply(points="omit"), "points"),
        (reply(points=[]), "0 required points, not 1"),
        (reply(forbidden=[{"quotes": [], "found": False}]), "1 forbidden statements, not 0"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_not_one_whole_reply_is_refused(raw, cause):
    with pytest.raises(UnreadableReply, match=cause):
        read_reply(raw, CLAIM)


def test_escapes_that_a_database_cannot_hold_are_removed():
    text = "a\0b\ud800"
    read = read_reply(reply(justification=text, points=[{"quotes": [text], "found": True}]), CLAIM)
    for kept in (read.justification, *read.points[0].quotes):
        assert kept.startswith("a")
        assert b"\0" not in kept.encode()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, len(reply())), st.integers(0, 9), st.text('{}[]",:\\x0', max_size=3))
def test_a_damaged_reply_is_refused_or_keeps_its_verdict(start, length, noise):
    try:
        read = read_reply(reply()[:start] + noise + reply()[start + length :], CLAIM)
    except UnreadableReply:
        return
    assert read.verdict == "correct"
