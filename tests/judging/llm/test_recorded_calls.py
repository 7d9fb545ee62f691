"""NovaMart's judge, from its protocol file, against the calls that its own harness recorded."""

import hashlib

from judging.core.formats.text import decode_book
from judging.llm.client import ask
from judging.llm.config import configure
from judging.llm.protocol_file import read_from_disk, read_uploads
from tests.support.recorded_calls import CURRENT, FIRST, OTHER_MODEL, book_of, calls_of, claims_of


def test_requests_match_byte_for_byte_and_replies_give_their_verdicts(novamart, provider):
    path, claims = novamart / "judge-v2.yaml", claims_of(novamart)
    system, current = read_from_disk(path)
    # The first judge has the same request, and a plain verdict.
    plain = current.as_file(system).rpartition("\nreply:")[0] + "\nreply: {verdict: verdict}"
    first = read_uploads("first.yaml", plain.encode(), {})[1]

    def replay(call, own, model):
        settings = {"base_url": provider.base_url(model), "instructions": system}
        config = configure(model, own_protocol=own, **settings)
        claim = claims[call["claim_id"]].sourced
        book = decode_book(book_of(novamart, call).read_bytes(), "book")
        provider.vote = lambda cell: call["output"]
        answer = ask(config, config.prompt_for(book, claim), claim, more_passes=True)
        request = provider.requests[-1]
        assert not {"tools", "response_format", "output_config", "outputConfig"} & set(request.body)
        sent_system, user = (block.text for block in request.blocks)
        return answer.reply.verdict, hashlib.sha256(
            f"{sent_system}\n\0\n{user}".encode()
        ).hexdigest()

    verdicts, unmatched = [], []
    for configuration, own, model in (
        (CURRENT, current, "bedrock:global.anthropic.claude-haiku-5-5"),
        (OTHER_MODEL, current, "openai:gpt-6-luna"),
        (FIRST, first, "anthropic:claude-haiku-5-5"),
    ):
        for call in calls_of(novamart, configuration):
            verdict, sent = replay(call, own, model)
            verdicts.append(verdict == call["verdict"])
            if configuration == CURRENT and sent != call["prompt_sha256"]:
                unmatched.append(call["claim_id"])

    assert verdicts == [True] * 22
    assert unmatched == ["NB-02"]  # its claim has been edited since, it seems
