import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from judging import claimsets
from judging.calibration import is_copy, raters_of
from judging.core.errors import Conflict
from judging.models.calibration import Label, LabelImport, RatingWithdrawal
from leaderboard import labelling, rating_withdrawals
from leaderboard.access import OPERATOR, Viewer
from tests.support.factories import client_for, make_entry, make_recorded, make_user
from tests.support.hosting import as_posted

PAGE = "/b/pottery/labelling/"
WORDS = {"c": "correct", "m": "missing"}


@pytest.fixture
def table(benchmark):
    entry = make_recorded(benchmark, ["cccmmm"] * 3)

    def of(letters):
        rows = (f"{entry.slug},1,K-{n},{WORDS[each]}\n" for n, each in enumerate(letters, 1))
        return f"entry,book,claim_id,human_verdict\n{''.join(rows)}".encode()

    return of


@pytest.fixture
def maintainer(benchmark):
    return client_for(make_user(role="maintainer", benchmark=benchmark))


def counting():
    """What each rater's ratings are now, a letter for each cell."""
    raters = raters_of(Label.objects.counted())
    return ["".join(value[0] for _, value in sorted(r.labels.items())) for r in raters]


def import_table(benchmark, data, **options):
    claim_set = claimsets.current(benchmark)
    return labelling.import_labels(claim_set, OPERATOR, data, "labels.csv", **options)


def test_a_copy_is_nearly_all_the_same_on_enough_cells():
    original = {(1, claim): "correct" if claim % 2 else "missing" for claim in range(100)}
    changed = [original | {(1, claim): "partial" for claim in range(n)} for n in (0, 2, 3)]
    assert [is_copy(each, original) for each in changed] == [True, True, False]
    part = [dict(list(original.items())[:size]) for size in (10, 9, 0)]
    assert [is_copy(each, original) for each in part] == [True, False, False]


def test_the_same_ratings_under_a_second_name_are_not_published_unasked(
    benchmark, table, maintainer, client, tmp_path
):
    def upload(**fields):
        file = SimpleUploadedFile("labels.csv", table("ccmmmc"))
        return maintainer.post(f"{PAGE}import/", {"file": file, **fields}, follow=True).text

    assert 'type="checkbox"' not in upload(rater="first")
    warned = upload(rater="second")
    assert "the ratings of second repeat those of first" in warned
    assert 'type="checkbox" name="allow_copies"' in warned and 'value="second"' in warned
    (path := tmp_path / "labels.csv").write_bytes(table("ccmmmc"))
    command = ["calibrate", "--benchmark", "pottery", "--judge", "recorded"]
    with pytest.raises(Conflict, match=r"repeat those of first.*--allow-copies"):
        call_command(*command, "--labels", path, "--rater", "second")
    public = "/b/pottery/judges/recorded/"
    assert counting() == ["ccmmmc"] and "1.000" not in client.get(public).text

    assert "If they are one person" in upload(rater="second", allow_copies="on")
    assert "1.000" in client.get(public).text
    call_command(*command, stdout=io.StringIO(), stderr=(said := io.StringIO()))
    assert "raters 1 and 2 have nearly the same ratings" in said.getvalue()

    what = f"rater-{Label.objects.filter(rater='second').earliest('pk').pk}"
    assert maintainer.post(f"{PAGE}withdraw/", {"what": what, "reason": " "}).status_code == 400
    maintainer.post(f"{PAGE}withdraw/", {"what": what, "reason": "One person."})
    page = client.get(public).text
    assert "1.000" not in page and "have withdrawn some ratings" in page
    call_command(*command, stdout=(printed := io.StringIO()))
    assert "Raters" not in printed.getvalue()
    assert benchmark.events.get(action="labels.withdrawn").reason == "One person."
    maintainer.post(f"{PAGE}restore/", {"withdrawal": RatingWithdrawal.objects.get().pk})
    assert counting() == ["ccmmmc"] * 2


def test_withdrawing_an_import_leaves_what_the_other_imports_say(benchmark, table):
    import_table(benchmark, table("cccccc"))
    import_table(benchmark, table("ccmm"))
    first, second = LabelImport.objects.order_by("pk")

    without_second = rating_withdrawals.withdraw_import(second, OPERATOR, "Wrong file.")
    assert counting() == ["cccccc"]
    again = import_table(benchmark, table("ccmm"))
    assert (again.withdrawn, again.changed, counting()) == (2, 0, ["cccccc"])
    rating_withdrawals.withdraw_import(first, OPERATOR, "Wrong too.")
    assert counting() == []
    assert "Left out 6 ratings" in str(import_table(benchmark, table("cccccc")))
    assert counting() == []

    rating_withdrawals.restore(without_second, OPERATOR)
    assert counting() == ["ccmm"]
    import_table(benchmark, table("cccccc"), restore_withdrawn=True)
    assert counting() == ["cccccc"]


def test_a_withdrawn_sample_stays_listed_and_a_rater_corrects_their_own(benchmark, maintainer):
    make_entry(benchmark)
    user = make_user(role="reviewer", benchmark=benchmark)
    rater = client_for(user)
    whole, part = (labelling.draw_sample(benchmark, OPERATOR, size=n, seed=1) for n in (18, 1))
    for cell in whole.cells.all():
        labelling.add_label(cell, Viewer(user), "correct")
    shared = f"{PAGE}samples/{part.pk}/1/"
    rater.post(shared, {"value": "missing"})
    assert "missing" in rater.get(f"{PAGE}samples/{part.pk}/").text

    maintainer.post(f"{PAGE}withdraw/", {"what": f"sample-{whole.pk}", "reason": "Too large."})
    assert counting() == ["m"]
    assert "Too large." in rater.get(PAGE).text
    late = rater.post(f"{PAGE}samples/{whole.pk}/2/", {"value": "partial"}, follow=True)
    assert "has been withdrawn" in late.text and counting() == ["m"]
    assert "your ratings were withdrawn" in user.notices.get().title

    rater.post(shared, {"remove": "yes"})
    assert counting() == [] and "Start rating" in rater.get(PAGE).text
    rating_withdrawals.restore(whole.withdrawal, OPERATOR)
    assert counting() == ["c" * 17]


def test_an_old_tab_changes_a_rating_but_keeps_the_newer_note(benchmark):
    make_entry(benchmark)
    rater = client_for(make_user(role="reviewer", benchmark=benchmark))
    sample = labelling.draw_sample(benchmark, OPERATOR, size=1, seed=1)
    url = f"{PAGE}samples/{sample.pk}/1/"
    old_tab = as_posted(rater.get(url).context["form"])
    rater.post(url, old_tab | {"value": "correct", "note": "See the last table."})
    rater.post(url, old_tab | {"value": "partial"})
    assert Label.objects.values_list("value", "note").latest("pk") == (
        "partial",
        "See the last table.",
    )
