import pytest

from judging.core.errors import InputError
from judging.llm.config import configure


@pytest.mark.parametrize(
    ("model", "settings", "cause"),
    [
        ("gpt-5", {}, "PROVIDER:MODEL"),
        ("azure:gpt-5", {}, "one of google, vertex"),
        ("openai:", {}, "PROVIDER:MODEL"),
        ("openai:gpt 5", {}, "model"),
        ("openai-compatible:m", {}, "base URL"),
        ("openai:m", {"base_url": "localhost:8080"}, "full URL"),
        ("openai:m", {"base_url": "http://localhost:port"}, "base_url"),
        ("openai:m", {"base_url": "http://me:hunter2@localhost"}, "password"),
        ("openai:m", {"base_url": "http://localhost/?key=hunter2"}, "query"),
        ("openai:m", {"key_variable": "sk-hunter2"}, "not the key"),
        ("openai:m", {"key_variable": "DATABASE_URL"}, "_API_KEY"),
        ("openai:m", {"temperature": "nan"}, "temperature"),
        ("openai:m", {"instructions": " \n"}, "empty"),
        ("openai:m", {"input_price": 1}, "both"),
    ],
)
def test_bad_settings_are_refused_without_repeating_a_secret(model, settings, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        configure(model, **settings)
    assert "hunter2" not in str(refusal.value)
