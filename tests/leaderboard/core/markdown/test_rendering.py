import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.core.markdown import STEPS_PER_KB
from leaderboard.core.markdown.rendering import lay_out, render_markdown, render_source
from tests.support.costly_books import COSTLY_UNITS, filled


def span_of(text, passage):
    return text.index(passage), text.index(passage) + len(passage)


def marked(html):
    return [unescape(found) for found in re.findall(r"<mark>(.*?)</mark>", html, re.DOTALL)]


def words(text):
    return re.findall(r"[^\W_]+", text)


def without_marks(html):
    return re.sub(r'</?mark>|<span class="anchor" id="at-\d+"></span>', "", html)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        "![a](https://example.org/pixel.png)",
        "```<b>\n<i>\n```",
        "a | b\n:-:|--:\n<u>|`<s>`",
    ],
)
def test_nothing_runs_loads_or_styles(text):
    html = render_markdown(text)
    assert not re.search(r'<(script|img|b|i|u|s)\b|href="javascript|style=', html)


def test_links_to_the_web_pass_on_no_credit():
    assert render_markdown("[a](https://example.org)") == (
        '<p><a href="https://example.org" rel="nofollow noreferrer ugc">a</a></p>\n'
    )


@pytest.mark.parametrize(
    "text",
    [
        "<!-- hidden words -->",
        "[//]: # (hidden words)",
        "```hidden words\ncode\n```",
        "| a | b |\n|---|---|\n| c | `d || hidden words` |",
        "> " * 40 + "hidden words",
    ],
)
def test_markup_cannot_hide_words_from_the_reader(text):
    assert "hidden words" in render_markdown(text)


@pytest.mark.parametrize(
    ("text", "passage", "expected"),
    [
        ("One two three two.", "two three", ["two three"]),
        ("A **bold** `code` end", "A **bold** `code`", ["A ", "bold", " ", "code"]),
        ("1. first\n2. second", "2. second", ["second"]),
        ("a | b\n-|-\nb | a b", "a b", ["a b"]),
        ("```sql\nSELECT 1 < 2;\nSELECT 3\n```", "1 < 2", ["1 < 2"]),
        ("one\r\n\r\ntwo\r\rthree", "three", ["three"]),
    ],
)
def test_a_span_of_the_source_is_marked_where_it_lands(text, passage, expected):
    span = span_of(text, passage)
    html = render_markdown(text, [span])
    assert marked(html) == expected
    assert html.index(f'id="at-{span[0]}"') < html.index("<mark>")


@given(st.text("ab1 \n\r*`|-#>[]()\\&;<.", max_size=80), st.data())
def test_highlights_change_nothing_else_and_each_has_its_anchor(text, data):
    offset = st.integers(0, len(text))
    spans = data.draw(st.lists(st.tuples(offset, offset).map(sorted).map(tuple), max_size=4))
    for render in (render_markdown, render_source):
        html = render(text, spans)
        assert without_marks(html) == render(text)
        assert all(html.count(f'id="at-{start}"') == 1 for start, _ in spans)


def test_lines_of_real_books_are_marked_word_for_word(novamart):
    paths = sorted(novamart.glob("submissions/*/book_r1.md"))
    assert paths
    for path in paths:
        text = path.read_text()
        spans = [found.span() for found in re.finditer(r"(?m)^(?:\||- |[A-Z]).{40,}", text)][::5]
        expected = [word for span in spans for word in words(text[slice(*span)])]
        assert words(" ".join(marked(render_markdown(text, spans)))) == expected != []


@pytest.mark.parametrize(
    "text",
    ["[ (](" * 50_000, ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "b\n" * 250 + "\n") * 50],
    ids=["brackets", "empty table cells"],
)
def test_costly_markup_is_shown_as_typed(text):
    assert len(render_markdown(text)) < len(text) + 100


@pytest.mark.parametrize(
    "kind", ["open brackets", "long open links", "emphasis", "nested quotes", "a wide table"]
)
def test_the_budget_is_for_the_whole_text(kind):
    text = filled(COSTLY_UNITS[kind], 50_000)
    assert render_markdown(text, [(3, 9)]) == render_source(text, [(3, 9)])


def test_real_books_take_at_most_two_thirds_of_the_budget(novamart):
    paths = sorted(novamart.glob("submissions/*/book_r*.md"))
    assert paths
    assert all(lay_out(path.read_text() * 3, STEPS_PER_KB * 2 // 3) for path in paths)


def test_a_quote_ends_with_its_last_mark():
    html = render_markdown("> a\n> b\nc").replace("\n", "")
    assert html == "<blockquote><p>ab</p></blockquote><p>c</p>"
