import pytest

from judging.models import Judge
from judging.vendors import same_vendor


@pytest.mark.parametrize(
    ("model", "judge_model", "vendor"),
    [
        ("Claude Opus 5.5", "bedrock:us.anthropic.claude-haiku-4-5-v1:0", "Anthropic"),
        ("gpt-6.1-sol", "openai:o3", "OpenAI"),
        ("Gemma 3 + GPT-5", "vertex:gemini-3-flash-preview", "Google"),
        ("gpt-5", "openai-compatible:Qwen3-32B", ""),
        ("gemini-3-pro", "vertex:claude-sonnet-4", ""),
        ("llama-4", "openai-compatible:DeepSeek-R1-Distill-Llama-8B", ""),
        ("Delphi", "openai-compatible:phi-4", ""),
        ("", "terms-2", ""),
    ],
)
def test_the_vendor_is_the_models_maker_and_not_its_host(model, judge_model, vendor):
    assert same_vendor(model, Judge(name="claude-beater", kind="llm", model=judge_model)) == vendor


def test_an_imported_judge_may_be_known_by_its_name_alone():
    assert same_vendor("claude-fable-5", Judge(name="haiku-5-5", kind="imported")) == "Anthropic"
