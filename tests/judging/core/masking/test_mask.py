import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.masking.mask import PLACEHOLDER, Mask


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Claude Opus 5.5", "claude-opus-5-5"),
        ("Claude Opus 5.5", "CLAUDE_OPUS_5_5"),
        ("Claude Opus 5.5", "claudeopus55"),
        ("Claude Opus 5.5", "claude.opus.5.5"),
        ("Claude Opus 5.5", "Opus 5.5"),
        ("Claude Opus 5.5", "opus"),
        ("Claude Opus 5.5", "Claude"),
        ("Claude Opus 5.5", "claude-5-5-opus-20261005"),
        ("Claude Opus 5.5", "Claude%20Opus%205.5"),
        ("Claude Opus 5.5", "Claude\n    Opus 5.5"),
        ("Claude Opus 5.5", "Cla\u200bude **Opus"),
        ("Claude Opus 5.5", "Ｃｌａｕｄｅ"),
        ("GPT-5.6 Sol", "gpt5.6-sol"),
        ("GPT-5.6 Sol", "5.6 Sol"),
        ("GPT-5.6 Sol", "gpt"),
        ("Gemini 3 Flash", "3-flash"),
        ("Mistral Large 2", "large-2"),
        ("openai/o3", "o3"),
        ("o3", "O3"),
        ("OpenCode", "open-code"),
        ("OpenCode", "Open Code"),
        ("opencode", "open_code"),
        ("Claude Code", "ClaudeCode"),
        ("Data Team", "data-team"),
        ("Équipe Müller", "equipe_muller"),
        ("Equipe Muller", "E\u0301quipe Mu\u0308ller"),
        ("Straße", "STRASSE"),
        ("Команда Ёж", "команда-ёж"),
        ("Widgets, Inc.", "Widgets, Inc"),
        ("2.1.252", "2-1-252"),
        ("runs/wombat_r1.md", "wombat_r1.md"),
        ("runs/wombat_r1.md", "Wombat"),
        ("wombat-9/book_r1.md", "wombat_9"),
        ("secret plan.md", "secret plan.md"),
        ("secret plan.md", "secret_plan"),
        ("logs/71dec204-09b1.jsonl", "71dec204-09b1"),
        ("wombat-71dec204.jsonl", "wombat"),
    ],
)
def test_a_name_is_masked_in_any_spelling(name, written):
    mask = Mask([name])
    assert mask.apply(f"See /srv/{written}/env.sh now.") == "See /srv/[masked]/env.sh now."
    assert mask.apply(f"Made with {written}, today.") == "Made with [masked], today."
    assert mask.found(written) == [name]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Claude Code", "The code is open, and applauded."),
        ("GPT-5.6 Sol", "The console solved 5.6% of it, so let it be."),
        ("Cursor", "There is no incremental cursor; see conn.cursor() and its precursor."),
        ("Revenue Analytics Team", "Revenue belongs to the team behind analytics."),
        ("Notable", "There is no table."),
        ("Atherton", "They gather tons."),
        ("book_r1.md", "This is book_r1.md, the book of run 1."),
        ("out/run 2/Book (3).MD", "out/run 2/Book (3).MD"),
        ("tribal_knowledge.md", "# Tribal knowledge"),
        ("logs/71dec204-09b1.jsonl", "On 6 Dec the fee rose."),
        ("logs/session-20261005.jsonl", "The session of 2026-10-05."),
        ("outputs/timeline.md", "Its outputs give a timeline."),
        ("events.json", "The `events` (JSON) table."),
        ("1.0", "A ratio of 1.0"),
        ("2.1.252", "21,252 orders worth 212.52"),
        ("unknown", "Unknown brands"),
        ("A", "A book"),
        ("", "Anything"),
        ("---", "a --- b"),
    ],
)
def test_everyday_words_are_left_alone(name, text):
    assert Mask([name]).apply(text) == text
    assert Mask([name]).found(text) == []


@pytest.mark.parametrize("text", ["I ran in Cursor.", "~/.cursor/rules", "written by cursor"])
def test_an_everyday_word_is_masked_where_it_is_used_as_the_name(text):
    assert "cursor" not in Mask(["Cursor"]).apply(text).lower()


def test_a_name_is_found_inside_identifiers_and_unspaced_scripts():
    mask = Mask(["Quillon Marrowgate 9", "Zed", "深度求索"])
    assert mask.apply("mymarrowgaterun myZedRun 由深度求索编写") == (
        "my[masked]run my[masked]Run 由[masked]编写"
    )


def test_the_benchmarks_own_words_are_not_taken_from_a_file_name():
    mask = Mask(["fernshop_book_r1.md"], vocabulary="Fernshop sells ferns.")
    assert mask.apply("Fernshop, in fernshop_book_r1.md") == "Fernshop, in [masked]"


def test_found_lists_only_the_names_that_occur():
    assert Mask(["Wombats", "Quillon 2", "Heron"]).found("heron, quillon") == ["Quillon 2", "Heron"]


def test_offsets_follow_the_text_through_masking():
    text = "Quillon Marrowgate says fees rose. Then Zed left."
    masked = Mask(["Quillon Marrowgate", "Zed"]).masked(text)

    def shown(words):
        start, end = masked.span(text.index(words), text.index(words) + len(words))
        return masked.text[start:end]

    assert shown("fees rose") == "fees rose"
    assert shown("gate says") == "[masked] says"
    assert shown("Then Z") == "Then [masked]"
    assert shown("Then ") == "Then "
    assert shown(" left.") == " left."
    assert shown(text) == masked.text


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(max_size=30), st.text(max_size=30), st.text(max_size=12))
def test_a_planted_name_never_survives(before, after, other_name):
    text = f"{before} quillon-marrowgate {after}"
    masked = Mask(["Quillon Marrowgate 9", other_name]).masked(text)
    assert "marrowgate" not in masked.text
    assert PLACEHOLDER in masked.text
    assert masked.span(0, len(text)) == (0, len(masked.text))


def test_real_books_lose_no_word_to_ordinary_file_names(novamart):
    logs = [f"trajectories/{uuid.uuid5(uuid.NAMESPACE_URL, str(n))}.jsonl" for n in range(200)]
    mask = Mask([*logs, "outputs/book_r1.md", "artifacts/onboarding.md", "Cursor", "GPT-5.6 Sol"])
    books = [path.read_text() for path in novamart.glob("submissions/*/book_r*.md")]
    assert len(books) == 9
    assert [book[start:end] for book in books for start, end in mask.spans(book)] == []


@pytest.mark.parametrize(
    ("detail", "written", "shown"),
    [
        ("2.1.252", "Written by Quillon 2.1.252.", "Written by [masked]."),
        ("v2.1.252-beta", "Tool release: 2.1.252", "Tool release: [masked]"),
        ("2.0", "Quillon 2.0 found a factor of 2.0.", "[masked] found a factor of 2.0."),
        ("v2", "Quillon, version 2, reads orders_v2.", "[masked], reads orders_v2."),
        ("1", "**Quillon** v1: step 1 of 12", "**[masked]: step 1 of 12"),
        ("1", "Quillon: 1,250 rows", "[masked]: 1,250 rows"),
        ("2.0", "Quillon: 20 rows", "[masked]: 20 rows"),
        ("a1b2c3d", "Build a1b2c3d fills cell b2.", "Build [masked] fills cell b2."),
        ("high", "Quillon (high) saw high churn.", "[masked]) saw high churn."),
        ("ultrasteady", "Effort was ultrasteady.", "Effort was [masked]."),
        ("local-emulator", "Start the local emulator.", "Start the local emulator."),
        ("mark@acme.org", "Ask mark@acme.org to mark it.", "Ask [masked] to mark it."),
    ],
)
def test_a_detail_is_masked_where_it_tells_and_ordinary_figures_stay(detail, written, shown):
    assert Mask(["Quillon"], details=[detail]).apply(written) == shown


def test_a_long_version_within_a_name_is_masked_alone():
    assert (
        Mask(["Quillon 2.1.252"]).apply("Release 2.1.252, not 2.1") == "Release [masked], not 2.1"
    )
