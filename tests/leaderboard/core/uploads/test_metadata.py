from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.errors import InputError
from leaderboard.core.uploads.metadata import (
    Metadata,
    parse_metadata,
    read_metadata,
    write_metadata,
)


def read(text):
    return read_metadata(text.encode(), "metadata.yaml")


@pytest.mark.parametrize(
    "text",
    [
        'system_name: "Heron"\nversion: "1.10"\neffort: "off"',
        "system: Heron  # the old key\nversion: 1.10\neffort: off\nmodel:\nprompt_files:\ntokens:",
        "```yaml\nsystem:\xa0Heron\nversion: 1.10\neffort: off\n```\n",
        "System Name: “Heron”\nVersion: 1.10\nEffort: off\ntrajectories_included: No",
        'system_name: ""\nsystem: Heron\nversion: 1.10\neffort: off\nmodel_cost: [~, ~, ~]',
    ],
)
def test_typed_forms_give_the_same_metadata(text):
    assert read(text) == (Metadata(system_name="Heron", version="1.10", effort="off"), [])


def test_unknown_keys_are_kept_with_a_hint():
    metadata, warnings = read("verison: 2\nrun_dates: [2026-10-02]")
    assert metadata.extras == {"verison": "2", "run_dates": ["2026-10-02"]}
    assert warnings == [
        "metadata.yaml: These keys are not known, so they are kept private: "
        "verison (did you mean version?)."
    ]


def test_figures_are_read_by_run():
    metadata, _ = read(
        'model_cost: ["$1,204.50", ~, 0]\nwarehouse_cost: [.5, n/a, 2 USD]\n'
        'tokens: [1.2M, "950,000", 1e3]\nseconds: [90, 1h 20m, "0:02:05"]'
    )
    assert metadata.model_cost == (1204.5, None, 0)
    assert metadata.warehouse_cost == (0.5, None, 2)
    assert metadata.tokens == (1_200_000, 950_000, 1000)
    assert metadata.seconds == (90, 4800, 125)


@pytest.mark.parametrize("text", ["model_cost: 12", "track: mine", "trajectories_included: some"])
def test_an_ambiguous_value_is_left_out_with_a_warning(text):
    metadata, [warning] = read(text)
    assert metadata == Metadata()
    assert warning.startswith(f"metadata.yaml, {text.split(':')[0]}: ")


@pytest.mark.parametrize(
    "text",
    [
        *(
            f'model_cost: ["{typed}"]'
            for typed in ("-1", "nan", "inf", "1,5", "0,125", "€3", "1e99")
        ),
        "tokens: [1.5]",
        "seconds: [1:30]",
        "seconds: [soon]",
        "model: {a: b}",
        f"system_name: {'x' * 201}",
    ],
)
def test_a_bad_value_is_refused_by_field(text):
    with pytest.raises(InputError, match=f"^metadata.yaml, {text.split(':')[0]}: "):
        read(text)


def test_metadata_must_be_a_mapping():
    with pytest.raises(InputError, match="space after each colon"):
        read("system_name:Heron")


def test_contact_details_are_never_written():
    metadata, _ = read("contact: a@example.org\nEmail: a@example.org\nx: [{phone: 555, y: false}]")
    written = write_metadata(metadata)
    assert b"example.org" not in written
    assert yaml.safe_load(written)["x"] == [{"y": False}]


typed = st.text(st.sampled_from("a1.e :#'\"\n\\é🚀\x00\ud800\u2028"), max_size=12)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(typed, typed, st.lists(st.none() | st.floats(0, 1e9).map(lambda cost: round(cost, 6))))
def test_written_metadata_reads_back_in_any_yaml_reader(version, notes, costs):
    metadata, _ = parse_metadata(
        {"version": version, "notes": notes, "model_cost": costs, "contact": "x", "track": "custom"}
    )
    written = write_metadata(metadata)
    assert read_metadata(written, "m") == (replace(metadata, contact=""), [])
    assert yaml.safe_load(written)["version"] == metadata.version


def test_typed_accents_are_composed_like_those_in_files():
    assert parse_metadata({"system_name": "Cafe\u0301"})[0].system_name == "Caf\u00e9"


@pytest.mark.parametrize(
    "text",
    [
        "model_cost: [1,200, 950]",
        "Model cost: [$1,200.50, $950]",
        "seconds: [12,05,9]",
        "tokens: [950.000, 800.000, 700.000]",
        "tokens: [1.200.000]",
    ],
)
def test_figures_that_were_surely_misread_are_left_out(text):
    metadata, [warning] = read(text)
    assert metadata == Metadata()
    assert f"{text.split(':')[0]}: Left out. " in warning


@pytest.mark.parametrize(
    ("figures", "first", "told"),
    [
        ("[1.200, 950]", 1.2, "'1.200' was read as 1.2. If you mean 1200"),
        ('["1,200", 950]', 1200, "'1,200' was read as 1200. If you mean 1.2"),
        ("[100,200,300]", 100, "'100' and '200' are two items"),
        ("[10,12, 11]", 10, "'10' and '12' are two items"),
        ("[1.200, 0.950]", 1.2, ""),
        ("[1.234, 2.345]", 1.234, ""),
        ('["$1,200", 950]', 1200, ""),
        ("[12,9,11]", 12, ""),
    ],
)
def test_doubtful_figures_are_read_as_before_with_a_warning(figures, first, told):
    metadata, warnings = read(f"model_cost: {figures}")
    assert (metadata.model_cost[0], bool(warnings)) == (first, bool(told))
    assert told in "".join(warnings)


def test_a_cut_name_and_a_key_in_other_words_get_warnings():
    cut, unknown = read("system_name: Agent #2\ncost: [1]")[1]
    assert cut.startswith("metadata.yaml, line 1, system_name: ' #' begins a comment")
    assert "cost (did you mean model_cost?)" in unknown
