"""An import takes the repository's ratings, name, licence and citation, and undoes nothing."""

import pytest

from judging.models import Benchmark
from judging.models.calibration import Label
from leaderboard import labelling, rating_withdrawals
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.credits import read_credits
from leaderboard.core.export_format.folders import Folder
from leaderboard.importing import import_benchmark
from tests.support.checkouts import write_checkout, write_entry

HEADINGS = "entry,book,claim_id,human_verdict\n"
CFF = """cff-version: 1.2.0
title: "Kilns: A Long and Thorough Test of What Agents Know About Pottery"
license: [MIT, CC-BY-4.0]
authors:
  - name: The Kiln Guild
preferred-citation:
  title: Do Agents Know Kilns?
  year: 2026
  conference: {name: Clay Workshop}
  doi: 10.1000/kilns
  authors:
    - {given-names: First, name-particle: van, family-names: Author, email: a@example.org}
    - {alias: second-author}
    - name: The Kiln Guild
"""


def credits_of(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    return read_credits(Folder(folder.resolve()))


def test_a_citation_file_gives_all_three(tmp_path):
    citation = (
        "First van Author, second-author and The Kiln Guild (2026). Do Agents Know Kilns? "
        "Clay Workshop. https://doi.org/10.1000/kilns"
    )
    expected = {"name": "Kilns", "licence": "MIT OR CC-BY-4.0", "citation": citation}
    assert credits_of(tmp_path, CITATION_cff=CFF, LICENSE="Unknown") == (expected, [])
    plain = "title: 'Kilns: 2'\nversion: 1.10\ndate-released: 2026-03-04\nauthors: [{name: Guild}]"
    found, [warning] = credits_of(tmp_path, CITATION_cff=plain)
    assert found == {"name": "Kilns: 2", "citation": "Guild (2026). Kilns: 2. Version 1.10."}
    assert warning.startswith("LICENSE: This names no known licence.")
    found, warnings = credits_of(tmp_path, CITATION_cff="title: [", LICENSE="MIT License")
    assert found == {"licence": "MIT"}
    assert warnings[0].startswith("CITATION.cff, line 1")


@pytest.mark.parametrize(
    ("text", "licence"),
    [
        ("Attribution 4.0 International\n\n=====", "CC-BY-4.0"),
        ("Creative Commons Attribution-NonCommercial-ShareAlike\n4.0", "CC-BY-NC-SA-4.0"),
        ("   Apache License\n   Version 2.0, January 2004", "Apache-2.0"),
        ("SPDX-License-Identifier: ODbL-1.0", "ODbL-1.0"),
        ("Code: MIT License.\nData: CC BY-SA 4.0.", "MIT and CC-BY-SA-4.0; see licence.md"),
    ],
)
def test_a_licence_file_is_named_by_its_words(tmp_path, text, licence):
    assert credits_of(tmp_path, licence_md=text) == ({"licence": licence}, [])


@pytest.mark.django_db
def test_credits_fill_only_what_nobody_has_set(tmp_path):
    root = write_checkout(tmp_path / "kilns")
    benchmark = import_benchmark(root, "kilns").benchmark
    Benchmark.objects.update(licence="Ask us")
    (root / "CITATION.cff").write_text(CFF)
    again = import_benchmark(root, "kilns")
    assert (again.credited, again.warnings) == (["name", "citation"], [])
    assert Benchmark.objects.values_list("name", "licence").get() == ("Kilns", "Ask us")
    assert Benchmark.objects.get().revision != benchmark.revision
    assert import_benchmark(root, "kilns").credited == []
    (root / "benchmark.yaml").write_text("citation: Cite the Guild.")
    other = import_benchmark(root, "other", name="other").benchmark
    other.refresh_from_db()
    assert (other.name, other.citation) == ("other", "Cite the Guild.")
    assert other.licence == "MIT OR CC-BY-4.0"


@pytest.mark.django_db
def test_ratings_are_taken_once_and_never_undo_a_correction_or_a_withdrawal(tmp_path):
    root = write_checkout(tmp_path / "kilns")
    rows = "alpha,book_r1,K-1,correct\nbeta,book_r2,K-2,missing\ngamma,book_r1,K-1,partial\n"
    (root / "labels.csv").write_text(HEADINGS + rows)
    first = import_benchmark(root, "kilns")
    assert first.ratings == "labels.csv: Ratings read: 2 new."
    assert first.warnings == ["labels.csv: Left out 1 rating of entries that are not here: gamma."]
    taken = first.benchmark.label_imports.get()
    corrected = f"{HEADINGS}alpha,1,K-1,partial".encode()
    labelling.import_labels(first.claim_set, OPERATOR, corrected, "corrected.csv")
    assert import_benchmark(root, "kilns").ratings == ""
    rating_withdrawals.withdraw_import(taken, OPERATOR, "They were a trial.")
    write_entry(root, "gamma", ["cccc"] * 3)
    assert import_benchmark(root, "kilns").ratings == "labels.csv: Ratings read: 1 new."
    assert [label.value for label in Label.objects.counted()] == ["partial", "partial"]

    (root / "labels.csv").write_text(f"{HEADINGS}alpha,1,K-9,correct")
    assert import_benchmark(root, "kilns").warnings == [
        "labels.csv, line 2: This benchmark has no claim 'K-9'.",
        "No rating was imported from labels.csv.",
    ]


@pytest.mark.django_db
def test_novamarts_judge_pages_have_its_published_kappas(novamart, client):
    assert "260 new" in import_benchmark(novamart, "novamart").ratings
    for judge, kappa in ("gemini-3-flash-preview", "0.601"), ("haiku-5-5-v5h6", "0.625"):
        page = client.get(f"/b/novamart/judges/{judge}/").text
        assert kappa in page
        assert "the work of its own raters" in page
