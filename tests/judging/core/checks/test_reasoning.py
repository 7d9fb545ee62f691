import pytest

from judging.core.checks.reasoning import find_reasoning

BOOK = "\n# Handbook\n\nFares rose.\n"


@pytest.mark.parametrize(
    "block",
    [
        "<think>\nPerhaps?\n```sql\nSELECT 1\n</think>",
        "<Thinking>Perhaps?</Thinking>",
        '<seed:think budget="9">Perhaps?</seed:think>',
        "<scratchpad>Perhaps?</scratchpad>",
        "&lt;reasoning&gt;Perhaps?&lt;/reasoning&gt;",
        "[THINK]Perhaps?[/THINK]",
        "◁think▷Perhaps?◁/think▷",
        "<|channel|>analysis<|message|>Perhaps?<|end|><|start|>assistant<|channel|>final",
        '<details type="reasoning" done="true">\nPerhaps?\n</details>',
        "<details>\n<summary>Thought for 9 seconds</summary>Perhaps?</details>",
        "```thinking\nPerhaps?\n```",
        "Perhaps?\n</think>",
        "Thinking...\nPerhaps?\n...done thinking.",
    ],
)
def test_a_block_is_found_whole(block):
    assert [(p.start, p.end) for p in find_reasoning(block + BOOK)] == [(0, len(block))]


def test_blocks_are_found_anywhere_and_the_last_may_be_cut_off():
    text = f"```markdown{BOOK}So <think>one</think> it is.\n<think>two"
    found = [text[p.start : p.end] for p in find_reasoning(text)]
    assert found == ["<think>one</think>", "<think>two"]


@pytest.mark.parametrize(
    "text",
    [
        "<think>\n\n</think>",
        "The bot strips `<think>a guess</think>` from replies.",
        "The bot strips the <think> tag.",
        "Its guesses are between <think> and </think> tags.",
        "Replies end at the </think> tag.",
        "```xml\n<reasoning>an example</reasoning>\n```",
        "<details><summary>Reasoning behind the fare cap</summary>Text</details>",
        "[think](https://example.org) about it\n## Analysis\nI think so.",
    ],
)
def test_a_book_may_mention_tags(text):
    assert find_reasoning(text + BOOK) == []
