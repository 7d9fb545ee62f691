import io

import pytest
from django.core.management import call_command

from judging import claimsets
from judging.core.errors import InputError
from judging.core.formats.warnings import reporting_warnings
from judging.models import Benchmark
from leaderboard.core.export_format.checkout import open_checkout
from tests.support.sheets import workbook

FACTS = [["The kiln runs cold.", "a"], ["Mugs ship unboxed.", "a"]]
FACTS += [["Glaze is sold by weight.", "b"], ["Clay comes on Mondays.", "b"]]
CSV = "Fact\nThe kiln runs cold.\n"


def run(path, *options):
    said = io.StringIO()
    call_command("import_benchmark", str(path), "--slug", "kilns", *options, stdout=said)
    return said.getvalue()


def texts_in(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    with open_checkout(folder) as checkout:
        return [claim.spec.text for claim in checkout.definition.claims]


@pytest.mark.django_db
def test_a_lone_sheet_is_imported_and_is_the_same_with_its_rows_moved(tmp_path):
    path = tmp_path / "facts.xlsx"
    path.write_bytes(workbook([["Our facts"], ["Fact", "Area"], *FACTS]))
    said = run(path)
    assert "facts.xlsx, sheet Facts, with headings in row 2. Fact: the claim; Area: a tag." in said
    assert "Left out 1 row (above the headings): 1." in said
    version = claimsets.current(Benchmark.objects.get())
    assert (len(version.claims), version.strata) == (4, ["Area"])
    assert version.source_digest
    assert claimsets.is_intact(version)
    path.write_bytes(workbook([["Fact", "Area"], *FACTS[::-1]]))
    assert "Found kilns" in run(path)


@pytest.mark.django_db
def test_options_settle_what_is_unclear(tmp_path):
    path = tmp_path / "facts.xlsx"
    rows = [["Old", "New"], ["The kiln runs hot.", "The kiln runs cold."]]
    path.write_bytes(workbook(A=FACTS, B=rows))
    with pytest.raises(InputError, match=r"(?s)A, B\. Choose one.*--sheet"):
        run(path)
    with pytest.raises(InputError, match=r"(?s)Old, New.*--text-column"):
        run(path, "--sheet", "B")
    assert "New: the claim" in run(path, "--sheet", "B", "--text-column", "New", "--dry-run")


def test_a_sheet_in_a_folder_has_the_claims_only_if_no_yaml_file_does(tmp_path):
    assert texts_in(tmp_path, {"facts.csv": CSV, "labels.csv": "x"}) == ["The kiln runs cold."]
    with pytest.raises(InputError, match=r"Several files could have the claims: facts\.csv, more"):
        texts_in(tmp_path, {"more.csv": CSV})
    assert texts_in(tmp_path, {"claims/a.csv": "Mugs ship unboxed."}) == ["Mugs ship unboxed."]
    told = []
    with reporting_warnings(told.append):
        assert texts_in(tmp_path, {"claims/a.yaml": "- {id: A, text: Clay.}"}) == ["Clay."]
    assert told[0].startswith("claims/a.csv: This file is not read.")
