"""Describing a benchmark's strata, and hiding enough of a sealed one's."""

from dataclasses import replace

import pytest
import yaml

from judging.core.errors import InputError
from judging.core.formats.claimfiles import write_claims
from judging.models import Benchmark
from leaderboard.access import OPERATOR
from leaderboard.boards import first_board
from leaderboard.core.export_format.definition import read_definition
from leaderboard.core.export_format.folders import Folder
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from tests.support.factories import (
    client_for,
    make_benchmark,
    make_claims,
    make_recorded,
    make_user,
)
from tests.support.reading import read

URL = "/b/pottery/"
EDITOR = f"{URL}manage/about/"


def test_no_score_on_a_few_sealed_claims_follows_by_subtraction(client, db):
    # A letter is a claim's group, and a dash is a claim without the tag.
    groups = {
        "lone": "aaaaaaabbbbbbc",
        "few": "aaaaaabbbbbbcd",
        "enough": "aaaaaaaabbbccc",
        "untagged": "aaaaaaabbbbbb-",
        "whole": "aaaaaaaaabbbbb",
    }
    claims = make_claims({f"K-{n:02}": f"Kiln {n} is cold." for n in range(14)})
    for at, claim in enumerate(claims):
        claim.tags.update({tag: each[at] for tag, each in groups.items() if each[at] != "-"})
    meanings = {"lone": {"description": "", "groups": {"a": "Open words.", "b": "Hidden words."}}}
    benchmark = make_benchmark(
        claims=claims, strata=list(groups), visibility="sealed", strata_descriptions=meanings
    )
    slug = make_recorded(benchmark, ["cm" * 7] * 3).slug

    def visible(visitor):
        strata = visitor.get(f"/api/v1/benchmarks/pottery/entries/{slug}/").json()["strata"]
        return ["".join(strata[tag]) for tag in groups]

    assert visible(client) == ["a", "a", "a", "a", "ab"]
    assert visible(client_for(make_user(role="reviewer"))) == ["abc", "abcd", "abc", "ab", "ab"]
    for path in ("", "plots/", "about/", f"entries/{slug}/"):
        page = read(client, URL + path)
        assert "Open words." in page and "Hidden words." not in page
        assert path == "about/" or "2 groups are hidden" in page


def test_descriptions_go_from_the_form_to_the_pages_and_through_an_export(
    client, trio, benchmark, tmp_path
):
    staff = client_for(make_user(role="maintainer"))
    form = staff.get(EDITOR).context["form"]
    names = {field.label: field.name for field in form}
    area, studio = names["What the stratum “area” means"], names["area: studio"]
    untouched = {field.name: field.value() or "" for field in form}

    def save(**typed):
        return staff.post(EDITOR, untouched | typed)

    assert save(**{area: "Where the <b>fact</b> applies."}).status_code == 302
    # The same old page is sent again: it must not blank the first description.
    assert save(**{studio: "Clay and kilns."}).status_code == 302
    for path in ("", "plots/", "about/", "entries/alder/"):
        page = read(client, URL + path)
        assert "Where the <b>fact</b> applies." in page and "Clay and kilns." in page
    assert "Area: studio. Clay and kilns." in read(client, f"{URL}claims/K-1/")

    Benchmark.objects.update(canary="gannet-7731-quartz")
    refused = save(**{names["area: office"]: "See gannet-7731-quartz."})
    assert refused.status_code == 400 and "The canary appears" in refused.text

    benchmark.refresh_from_db()
    described = {
        "description": "Where the <b>fact</b> applies.",
        "groups": {"studio": "Clay and kilns."},
    }
    benchmark.strata_descriptions["retired"] = {"description": "No claim has it.", "groups": {}}
    for name, data in Export(first_board(benchmark), OPERATOR).files():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    import_benchmark(tmp_path, "copy")
    assert Benchmark.objects.get(slug="copy").strata_descriptions == {"area": described}

    form = staff.get(EDITOR).context["form"]
    untouched = {field.name: field.value() or "" for field in form}
    assert save(**{area: "", studio: ""}).status_code == 302
    assert Benchmark.objects.get(slug="pottery").strata_descriptions == {}


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        ({"year": "When it began."}, None),
        ({"year": {"groups": {2024: "The first year."}}}, None),
        ({"yaer": "When it began."}, "No claim has the tag 'yaer'. The tags are: year."),
        ({"year": {"groups": {2042: "Soon."}}}, "has no group '2042'. Its groups are: 2024."),
        ({"year": {2024: "The first year."}}, "This key is not known"),
        ({"year": "x" * 501}, "at most 500 characters"),
    ],
)
def test_benchmark_yaml_describes_only_tags_and_groups_that_exist(tmp_path, described, cause):
    [claim, *_] = make_claims()
    files = write_claims([replace(claim, tags={"year": "2024"})])
    (tmp_path / "claims").mkdir()
    for name, data in files.items():
        (tmp_path / "claims" / name).write_bytes(data)
    (tmp_path / "benchmark.yaml").write_text(yaml.safe_dump({"strata_descriptions": described}))
    if cause:
        with pytest.raises(InputError, match=cause):
            read_definition(Folder(tmp_path))
    else:
        year = read_definition(Folder(tmp_path)).settings.strata_descriptions["year"]
        assert year.description == "When it began." or year.groups == {"2024": "The first year."}
