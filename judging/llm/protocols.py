"""How a judge is asked, and how its reply is read. A judge keeps the protocol it was added with.

Never edit a released protocol or the functions that it names. To change the wording, the reply
schema or the parser, add a protocol at the end of `PROTOCOLS`. New judges get the last one.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from judging.core.claims import ClaimSpec
from judging.core.replies import Reply
from judging.llm import parse_reply, prompt
from judging.llm.own_protocol import OwnProtocol, system_digest
from judging.llm.reply_json import find_reply


@dataclass(frozen=True)
class Protocol:
    # Both take the judge's instructions first.
    build_prompt: Callable[[str, str, ClaimSpec], prompt.Prompt]
    prompt_digest: Callable[[str], str]
    # One schema for every claim, because providers cache it with the start of the prompt.
    reply_schema: dict[str, Any]
    read_reply: Callable[[str, ClaimSpec], Reply]


PROTOCOLS = {
    "1": Protocol(
        prompt.build_prompt,
        prompt.prompt_digest,
        json.loads(Path(__file__).with_name("reply_schema_1.json").read_bytes()),
        parse_reply.read_reply,
    ),
}
# The same wording. It also reads a reply after a bare </think>, and one with slips in its JSON.
PROTOCOLS["1.1"] = replace(
    PROTOCOLS["1"],
    read_reply=lambda raw, claim: parse_reply.checked_reply(find_reply(raw, "verdict"), claim),
)


def from_file(own: OwnProtocol) -> Protocol:
    """It sends no reply schema."""
    return Protocol(own.build_prompt, system_digest, {}, own.read_reply)
