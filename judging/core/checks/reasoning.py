"""Finds a model's reasoning that was left in its book, such as a `<think>` block."""

import re

from judging.core.checks.passages import Passage

_TAG = (
    r"(?:\w{1,12}:)?(?:think(?:ing)?|thoughts?|reasoning|reflection|analysis|scratch_?pad"
    r"|(?:inner|internal)[_-]monologue|chain[_-]of[_-]thought|(?:thinking|thought)[_-]process)"
)
_LT, _GT = r"(?:<|&lt;)", r"(?:\\?>|&gt;)"
_OPENS = (
    rf"{_LT}{_TAG}(?: [^<>\n]{{0,200}})?{_GT}|\[think\](?!\()|◁think▷|<\|begin_of_thought\|>"
    r"|<\|start_thinking\|>|<\|channel\|?>(?:analysis|thought)"
)
_CLOSES = (
    rf"{_LT}/{_TAG}{_GT}|\[/think\]|◁/think▷|<\|end_of_thought\|>|<\|end_thinking\|>"
    r"|<\|channel\|>final|<channel\|>|\.\.\.done thinking\."
)
# As chat programs save it.
_FOLDED = (
    r"<details[^<>]{0,200}(?:type=\"reasoning\"|>\s{0,20}<summary>\W{0,20}"
    r"(?:thinking|thought for|thought process|thoughts?<|reasoning<))"
)
_MARK = re.compile(
    r"(?=[<&\[◁.`])(?:"
    rf"(?P<fence>^`{{3,}}+(?P<language>[\w-]*+)[^`\n]*+$)|`[^`\n]{{1,200}}`"
    rf"|(?P<folded>{_FOLDED})|(?P<unfolds></details>)|(?P<opens>{_OPENS})|(?P<closes>{_CLOSES}))",
    re.IGNORECASE | re.MULTILINE,
)
_WORD = re.compile(r"\w")


def find_reasoning(text: str) -> list[Passage]:
    """The blocks that have words in them. A tag that a book shows as code is not one."""
    blocks: list[tuple[re.Match[str] | None, re.Match[str] | None]] = []
    opened, closer, in_code = None, "", False
    for mark in _MARK.finditer(text):
        kind = mark.lastgroup
        if opened and kind == closer:
            blocks.append((opened, mark))
            opened = None
        elif opened and _starts_line(opened):
            continue
        elif kind == "fence" and re.fullmatch(_TAG, mark["language"], re.IGNORECASE):
            opened, closer = mark, "fence"
        elif kind == "fence":
            # Some models put their whole answer in a fence.
            in_code = not in_code and mark["language"].lower() not in ("markdown", "md")
        elif kind in ("opens", "folded") and not in_code and _is_at_edge(mark):
            opened, closer = mark, "closes" if kind == "opens" else "unfolds"
        elif kind == "closes" and not (in_code or blocks) and _is_at_edge(mark):
            blocks.append((None, mark))  # some servers drop the opening tag
    if opened and _starts_line(opened):  # the output was cut off
        blocks.append((opened, None))
    return [
        Passage(first.start() if first else 0, last.end() if last else len(text))
        for first, last in blocks
        if _WORD.search(text, first.end() if first else 0, last.start() if last else len(text))
    ]


def _starts_line(mark: re.Match[str]) -> bool:
    before = mark.string[max(mark.start() - 40, 0) : mark.start()].rpartition("\n")[2]
    return not before.strip(" \t\\>") or before.endswith("<|start|>assistant")


def _is_at_edge(mark: re.Match[str]) -> bool:
    """A sentence about a tag has a space on each side of it."""
    return _starts_line(mark) or mark.string[mark.end() : mark.end() + 1] not in (" ", ",", ".")
