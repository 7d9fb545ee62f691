import pytest

from judging import claimsets
from judging.core.claims import claim_set_digest
from judging.core.formats.claimfiles import read_claims
from judging.models import Benchmark
from portal.hosting import claim_edits, claim_uploads
from portal.hosting.forms.claims import ClaimForm
from portal.ops.demo import FOLDER as DEMO
from tests.support.hosting import Desk, as_uploads, words_of
from tests.support.packing import zipped

pytestmark = pytest.mark.django_db

KILN = """\
- claim_id: A-1
  claim_text: The kiln runs cold.
  must_include: [The kiln runs cold.]
  tags: {area: studio}
- claim_id: A-2
  claim_text: Glaze is weighed in ounces.
  must_include: [Glaze is weighed in ounces.]
  tags: {area: office}
"""
MUGS = "- {claim_id: A-3, claim_text: Mugs ship unboxed., must_include: [Mugs ship unboxed.]}"
MAP = '{"claims": {"A-1": {"shape": "number"}, "A-2": {"shape": "rule"}}}'


@pytest.fixture
def desk():
    return Desk.of_new_benchmark()


def folder_files(folder, wrapper=""):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {f"{wrapper}{path.relative_to(folder)}": path.read_bytes() for path in paths}


def codes(claim_set):
    return [claim.code for claim in claim_set.claims]


def test_an_upload_becomes_a_draft_with_a_preview_of_its_strata(desk):
    desk.upload({"kiln.yaml": KILN, "mugs.yml": MUGS, "notes.txt": "x"})
    page = words_of(desk.get("manage_claims"))
    assert (codes(desk.draft), desk.draft.strata) == (["A-1", "A-2", "A-3"], ["area"])
    assert "area studio 1* office 1* 1 without this tag" in page
    assert "Ignored (not claim files): notes.txt" in page
    assert claimsets.current(desk.benchmark) is None


def test_every_fault_of_every_file_is_shown_at_once(desk):
    response = desk.upload(
        {
            "a.yaml": "- {id: A, text: <b>x</b>, facts: [y]}\n- {id: <i>, must_include: [y]}",
            "b.yaml": "- claim_id: [unclosed",
            "benchmark.yaml": "runs: many",
            "estate.json": '{"commits": ["zz"]}',
            "more.zip": "not an archive",
        }
    )
    page = words_of(response)
    assert response.status_code == 400
    assert "7 problems, so nothing was changed" in page
    for cause in ("Claim A: must_include is missing", "b.yaml Line", "Runs:", "“zz”", "more.zip"):
        assert cause in page
    assert "<i>" not in response.text
    assert desk.draft is None


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "Choose a file, or paste a list"),
        ({"claims.yaml": ""}, "There are no claims"),
        ({"claims.csv": "id,text"}, "There are no claims"),
        ([("claims.yaml", KILN), ("claims.yaml", KILN)], "This id is already used in claims.yaml"),
    ],
)
def test_an_upload_without_usable_claims_says_why(desk, files, cause):
    assert cause in words_of(desk.upload(files))


def test_an_upload_past_the_limit_is_refused(desk, monkeypatch):
    monkeypatch.setattr(claim_uploads, "MAX_BYTES", len(KILN) + 10)
    for files in ({"a.yaml": KILN, "b.yaml": MUGS}, {"a.zip": zipped({"a.yaml": KILN * 2})}):
        assert "The upload is over the limit of" in words_of(desk.upload(files))


def test_a_zipped_checkout_gives_its_claims_and_settings_and_nothing_else(desk):
    desk.upload({"demo.zip": zipped(folder_files(DEMO, "wrapper/"))})
    assert len(desk.draft.claims) == 12
    assert desk.draft.strata == ["narration", "history", "area"]
    assert (desk.benchmark.name, desk.benchmark.licence) == ("Kilns", "CC0-1.0")


@pytest.mark.parametrize(
    ("chosen", "in_file", "kept"), [("sealed", "public", "sealed"), ("public", "sealed", "sealed")]
)
def test_a_settings_file_never_opens_a_benchmark_up(chosen, in_file, kept):
    desk = Desk.of_new_benchmark(visibility=chosen)
    desk.upload({"kiln.yaml": KILN, "benchmark.yaml": f"visibility: {in_file}\nruns: 5"})
    assert (desk.benchmark.visibility, desk.benchmark.run_count) == (kept, 5)


def test_a_fault_in_the_settings_file_undoes_the_whole_upload(desk):
    response = desk.upload({"kiln.yaml": KILN, "benchmark.yaml": "runs: 5\nstrata: [colour]"})
    assert "No claim has the tag 'colour'. The tags are: area." in words_of(response)
    assert (desk.draft, desk.benchmark.run_count) == (None, 3)


def test_a_later_upload_adds_and_fixes_unless_it_is_said_to_be_whole(desk):
    desk.upload({"kiln.yaml": KILN, "category_maps.json": MAP})
    desk.upload({"kiln.yaml": KILN.replace("cold", "hot"), "mugs.yaml": MUGS})
    assert codes(desk.draft) == ["A-1", "A-2", "A-3"]
    assert desk.draft.claims[0].text == "The kiln runs hot."
    assert desk.draft.tags["A-1"] == {"area": "studio", "shape": "number"}

    desk.upload({"mugs.yaml": MUGS}, retire_others="on")
    assert (codes(desk.draft), desk.draft.strata) == (["A-3"], [])


def test_tags_are_grouped_alike_across_uploads_and_the_form(desk):
    desk.upload({"kiln.yaml": KILN})
    desk.submit("add_claim", code="B", text="New.", points="New.", tags="area: Studio.")
    assert desk.draft.tags["B"] == {"area": "studio"}


def test_any_tag_can_be_a_stratum_and_the_choice_outlasts_edits(desk):
    desk.upload({"kiln.yaml": KILN.replace("  tags:", "  owner: me\n  tags:")})
    desk.post("choose_strata", strata=["owner"])
    desk.upload({"mugs.yaml": MUGS})
    assert desk.draft.strata == ["owner"]
    assert desk.post("choose_strata", strata=["colour"]).status_code == 400


def test_strata_of_a_released_version_change_without_a_new_one(benchmark):
    desk, revision = Desk(benchmark), benchmark.revision
    desk.post("choose_strata")
    assert (claimsets.current(benchmark).strata, desk.draft) == ([], None)
    assert benchmark.revision != revision


def test_the_digest_covers_the_estate_index(desk):
    desk.upload({"kiln.yaml": KILN})
    bare = desk.draft.digest
    lists = {"estate.json": '{"commits": ["abc1234"]}', "tables.txt": "shop.orders\nshop.kilns"}
    desk.post("set_estate", index=as_uploads(lists))
    desk.upload({"kiln.yaml": KILN})
    assert "Commits: 1; Paths: 0; Tables: 2" in words_of(desk.get("manage_claims"))
    assert desk.draft.digest != bare

    refused = desk.post("set_estate", index=as_uploads({"list.txt": "commit: nope"}))
    assert "list.txt Line 1: “nope” is not a commit hash" in words_of(refused)
    desk.post("set_estate", remove="")
    assert desk.draft.digest == bare


def test_the_canary_may_stand_in_a_comment_but_not_in_a_claim():
    desk = Desk.of_new_benchmark(canary="heron-4417-quartz-9082")
    refused = desk.upload({"kiln.yaml": KILN.replace("studio", "heron-4417-quartz-9082")})
    assert "Claim A-1: The canary appears in this claim" in words_of(refused)
    assert desk.upload({"kiln.yaml": f"# heron-4417-quartz-9082\n{KILN}"}).status_code == 302


def test_one_claim_is_added_in_a_form(desk):
    typed = {"code": "N-1", "text": "Fees rose.", "points": "Fees rose.\n\n In May. "}
    desk.submit("add_claim", **typed, traps="Flat.", tags="area: fees", evidence="- path: a.py")
    (claim,) = desk.draft.tagged
    assert (claim.spec.points, claim.spec.traps) == (("Fees rose.", "In May."), ("Flat.",))
    assert claim.spec.evidence == ({"path": "a.py"},)
    assert (claim.tags, desk.draft.strata) == ({"area": "fees"}, ["area"])


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"code": "K-1"}, "Another claim has this id."),
        ({"code": "a b"}, "may contain only letters"),
        ({"text": " \n ", "points": "Kept"}, "This field is required."),
        ({"tags": "billing"}, "as “name: value”"),
        ({"tags": "a: b\na: c"}, "has two values"),
        ({"evidence": "- [unclosed"}, "line"),
        ({"evidence": "- [a, b]"}, "must be a mapping or a line of text"),
    ],
)
def test_a_faulty_claim_is_refused_and_what_was_typed_is_kept(benchmark, typed, cause):
    desk = Desk(benchmark)
    response = desk.submit("add_claim", **({"code": "N", "text": "Kept", "points": "p"} | typed))
    assert response.status_code == 400
    assert cause in words_of(response)
    assert "Kept" in response.text
    assert desk.draft is None


def test_two_maintainers_never_overwrite_each_others_edit(benchmark):
    desk = Desk(benchmark)
    seen = desk.get("edit_claim", "K-1").context["form"]["seen"].value()
    Desk(benchmark).submit("edit_claim", "K-1", rubric="Theirs.")
    response = desk.submit("edit_claim", "K-1", rubric="Mine.", seen=seen)
    assert "Someone changed K-1 while you were editing" in words_of(response)
    assert desk.draft.claims[0].rubric == "Theirs."


def test_undoing_the_last_change_leaves_no_draft(benchmark):
    desk = Desk(benchmark)
    desk.post("retire_claim", "K-6")
    desk.submit("add_claim", code="N", text="New.", points="New.")
    assert "K-6 retired" in words_of(desk.get("manage_claims"))
    desk.post("restore_claim", "K-6")
    assert codes(desk.draft)[-2:] == ["K-6", "N"]
    desk.post("restore_claim", "N")
    assert desk.draft is None


def test_the_last_claim_cannot_be_retired(desk):
    desk.upload({"mugs.yaml": MUGS})
    assert "at least one claim" in words_of(desk.post("retire_claim", "A-3"))
    assert codes(desk.draft) == ["A-3"]


def test_the_claims_page_takes_the_same_queries_however_many_claims(
    desk, django_assert_max_num_queries
):
    desk.upload({"many.yaml": "\n".join(MUGS.replace("A-3", f"M-{n}") for n in range(60))})
    for route in ("manage_claims", "manage_release"):
        with django_assert_max_num_queries(28):
            assert desk.get(route).status_code == 200


def test_novamarts_claims_survive_upload_download_and_the_form_unchanged(desk, novamart):
    files = {path.name: path.read_bytes() for path in (novamart / "claims").iterdir()}
    desk.upload(files)
    draft = desk.draft
    assert draft.digest == claim_set_digest((c.spec for c in read_claims(files).claims), None)
    assert draft.strata == ["narration", "history", "business_segment", "shape", "source"]

    desk.upload({"again.zip": desk.get("download_claims").getvalue()}, retire_others="on")
    assert (desk.draft.digest, desk.draft.tags) == (draft.digest, draft.tags)
    for claim in claim_edits.claims_of(desk.draft).values():
        shown = {field.name: field.value() for field in ClaimForm(claim=claim)}
        form = ClaimForm({k: v.replace("\n", "\r\n") for k, v in shown.items()}, claim=claim)
        assert form.is_valid() and form.claim() == claim
    assert Benchmark.objects.get().claims.count() == 51
