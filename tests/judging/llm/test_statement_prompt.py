import json

import pytest

from judging.core.source_packs.passages import Passage
from judging.core.statements.split import Statement
from judging.llm import statement_prompt
from judging.llm.client import ask
from judging.llm.config import configure
from judging.llm.parse_reply import UnreadableReply
from judging.llm.statement_prompt import MOST_BYTES, build_prompt, read_reply
from tests.support.precision_trials import coverage

FEE = Statement("The fee is two pence.", 0, 21)


def test_the_prompt_changes_only_with_its_version():
    assert (statement_prompt.VERSION, statement_prompt.digest()[:16]) == ("1", "fb9d262326b7d5ce")


def test_no_text_can_leave_its_fence_or_pass_the_reserved_size():
    closing = build_prompt(FEE, []).book.split()[-1]
    assert not build_prompt(Statement(closing, 0, 1), []).book.strip().endswith(closing)
    long = "🏺" * 1400
    passages = [Passage("n" * 500, 1, long[:1200])] * 7 + [Passage("short", 1, "It fits.")]
    prompt = build_prompt(Statement(long, 0, 1, long, long, long), passages)
    assert prompt.size <= MOST_BYTES
    assert "It fits." in prompt.user


def test_a_reply_cannot_say_where_its_own_quotes_are():
    said = {"quotes": ["a"], "justification": "", "verdict": " False", "found_in": {"a": "b"}}
    reply = read_reply(f"```json\n{json.dumps(said)}\n```")
    assert (reply.verdict, reply.value) == ("false", "unknown")
    for change in ({"verdict": False}, {"verdict": "true"}, {"quotes": "a"}):
        with pytest.raises(UnreadableReply):
            read_reply(json.dumps(said | change))


@pytest.mark.parametrize(
    "model", ["anthropic:claude-haiku-4-5", "google:gemini-3-flash-preview", "openai:gpt-6.1-terra"]
)
def test_a_hosted_model_is_sent_the_schema_for_statements(model, provider):
    config = configure(model, base_url=provider.base_url(model))
    prompt = build_prompt(FEE, [Passage("fees.txt", 1, FEE.text)])
    assert ask(config, prompt, FEE, more_claims=False).reply.quotes == [FEE.text]
    assert "book_evidence" not in json.dumps(provider.requests[0].body)


def test_the_interval_covers_the_true_share(provider, tmp_path):
    covered, width = coverage(provider, tmp_path, sizes=[120], share=0.85, per_book=40, trials=150)
    assert covered >= 93
    assert width < 30
