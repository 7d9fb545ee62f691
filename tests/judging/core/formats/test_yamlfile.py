import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.errors import InputError
from judging.core.formats.yamlfile import load_yaml

seeded = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def load(text):
    return load_yaml(text.encode(), "f.yaml")


def test_scalars_stay_as_typed_except_null():
    typed = ["1.10", "off", "41e3537", "007", "2026-10-05", "true", "1:30"]
    assert load(f"[{', '.join(typed)}, null, ~, 'null', '']") == [*typed, None, None, "null", ""]
    assert load("1: a\nnull: b\nempty:\n") == {"1": "a", "null": "b", "empty": None}


def test_aliases_and_merges_are_followed():
    loaded = load("a: &base {x: 1, y: 2}\nb:\n  y: 3\n  <<: *base\nc: *base")
    assert loaded == {"a": loaded["c"], "b": {"x": "1", "y": "3"}, "c": {"x": "1", "y": "2"}}


def test_empty_documents_are_passed_over():
    assert load("# nothing\n") is None
    assert load("---\na: b\n---\n") == {"a": "b"}


def test_escapes_cannot_smuggle_in_what_the_database_refuses():
    assert load(r'["a\0b", "\ud83d\ude80", "\ud800"]') == ["ab", "🚀", "\ufffd"]


LAUGHS = "a0: &a0 [ha, ha]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
CHAIN = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\nnotes: ran: twice\n", 2, "quote any value"),
        ('a: 1\nb: "open\nc: 2\nd: 3\n', 2, "quotes"),
        ("a: 1\nb: [1, 2\nc: 2\n", 2, "brackets"),
        ("- a: 1\n  b:\xa02\n  c: 3\n", 2, "no-break space"),
        ("a:\n\tb: 1\n", 2, "not tabs"),
        ('a: "C:\\qa"', 1, "backslashes"),
        ("a: 1\nb: 2\na: 3\n", 3, "duplicate of line 1"),
        ("a: 1\n---\nb: 2\n", 3, "second YAML document"),
        ("a: !!python/name:len x", 1, "tag"),
        ("a: &a [*a]", 1, "alias"),
        ("a: {{name}}", 1, "key must be text"),
        ("a: 1\nb: \x1b[2J", 2, "U\\+001B"),
        ("[" * 200_000, 1, "depth limit"),
        (LAUGHS, 7, "aliases expand"),
        ("a: 1\nb: *nowhere", 2, "names no earlier value"),
        ("a: 1\n<<: text", 2, "merging"),
        ('a: "\\ud83d\\ude80"\nb: ' + "[" * 2000, 2, "depth limit"),
        (CHAIN, 33, "depth limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named_with_their_line(text, line, cause):
    with pytest.raises(InputError, match=rf"^f\.yaml, line {line}: .*{cause}"):
        load(text)


words = st.text(st.sampled_from("ab1 .:#-'\"\n&*é売🚀"), max_size=8)
documents = st.recursive(
    words, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=8
)


@seeded
@given(documents)
def test_what_yaml_and_json_writers_write_is_read_back(document):
    assert load(yaml.safe_dump(document, allow_unicode=True)) == document
    assert load(json.dumps(document)) == document


@seeded
@given(st.text(st.sampled_from("a :-[]{},&*!|>'\"\\uUd8\n\t%?<#"), max_size=30))
def test_any_text_gives_plain_data_or_a_refusal(text):
    try:
        loaded = load(text)
    except InputError as error:
        assert error.problems[0].file == "f.yaml"
    else:
        assert json.loads(json.dumps(loaded)) == loaded


def test_signs_tags_and_reused_anchors_stay_text():
    loaded = load("[=, <<, !!int 07, !!str null, &a x, &a y, *a]")
    assert loaded == ["=", "<<", "07", "null", "x", "y", "y"]


def test_the_number_of_values_is_limited(monkeypatch):
    monkeypatch.setattr("judging.core.formats.yamlfile.MAX_VALUES", 3)
    assert load("[a, b]") == ["a", "b"]
    with pytest.raises(InputError, match="over 3 values"):
        load("[a, b, c]")
