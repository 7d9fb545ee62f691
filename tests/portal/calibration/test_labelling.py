import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from judging.core.errors import Conflict
from judging.models import Book
from judging.models.calibration import Label, Sample
from leaderboard import labelling
from leaderboard.access import OPERATOR
from leaderboard.models import Score
from tests.support.factories import (
    book_stating,
    client_for,
    make_benchmark,
    make_entry,
    make_published,
    make_team,
    make_user,
)

pytestmark = pytest.mark.django_db

OVERVIEW = "/b/pottery/labelling/"


def draw(benchmark, size=3, seed=1):
    return labelling.draw_sample(benchmark, OPERATOR, size=size, seed=seed)


def cell_url(sample, position):
    return reverse("label_cell", args=["pottery", sample.pk, position])


def staff(benchmark, role="reviewer", **options):
    return client_for(make_user(role=role, benchmark=benchmark, **options))


def table(entry, verdict="correct"):
    text = f"entry,book,claim_id,human_verdict\n{entry.slug},book_r1,K-1,{verdict}\n"
    return {"file": SimpleUploadedFile("labels.csv", text.encode())}


def test_a_seed_always_draws_the_same_distinct_cells(benchmark):
    with pytest.raises(Conflict, match="no books"):
        draw(benchmark)
    make_entry(benchmark)
    first, again, other = (
        list(draw(benchmark, 18, seed).cells.values_list("book", "claim")) for seed in (7, 7, 8)
    )
    assert first == again != other
    assert len(set(first)) == 18


def test_a_reviewer_labels_a_sample_to_its_end_and_no_score_changes(benchmark):
    make_published(benchmark)
    scores, sample, client = list(Score.objects.values()), draw(benchmark), staff(benchmark)

    assert client.post(cell_url(sample, 2), {"value": "missing"}).url == cell_url(sample, 3)
    assert client.post(cell_url(sample, 3), {"value": "partial"}).url == cell_url(sample, 1)
    assert "2 of 3" in client.get(OVERVIEW).text
    assert client.post(cell_url(sample, 1), {"value": "correct"}).url == OVERVIEW

    assert [label.value for label in Label.objects.order_by("pk")] == [
        "missing",
        "partial",
        "correct",
    ]
    assert list(Score.objects.values()) == scores


def test_a_rater_sees_no_vote_no_name_and_no_other_raters_label(benchmark):
    texts = [book_stating("K-1", "K-2") + "Written by quillon-9." for _ in range(3)]
    entry = make_published(benchmark, texts, model="Quillon 9")
    sample = draw(benchmark, 18)
    position = sample.cells.filter(claim__code="K-1").first().position
    url = cell_url(sample, position)
    staff(benchmark).post(url, {"value": "correct", "note": "plainly there"})

    page = staff(benchmark).get(url).text

    assert "Written by [masked]" in page
    hidden = ["quillon", "<mark", "offline", "plainly there", "Your rating", entry.reference]
    assert [word for word in [*hidden, *(b.label for b in entry.books)] if word in page] == []


def test_a_bad_label_is_refused_and_the_note_is_kept(benchmark):
    make_entry(benchmark)
    posted = {"value": "maybe", "note": "second <b>thoughts"}
    response = staff(benchmark).post(cell_url(draw(benchmark), 1), posted)
    assert response.status_code == 400 and "second &lt;b&gt;thoughts" in response.text
    assert not Label.objects.exists()


def test_nobody_labels_withheld_books_or_their_own_teams(benchmark):
    team, _ = make_team()
    make_entry(benchmark, team=team)
    url = cell_url(draw(benchmark), 1)
    insider, outsider = staff(benchmark, team=team), staff(benchmark)
    assert (insider.get(url).status_code, outsider.get(url).status_code) == (404, 200)
    Book.objects.update(holds_canary=True)
    assert outsider.get(url).status_code == 404


def test_a_sample_is_out_of_reach_from_another_benchmark(benchmark):
    other = make_benchmark("glass")
    make_entry(other)
    assert staff(benchmark).get(cell_url(draw(other), 1)).status_code == 404


def test_only_staff_label_and_only_maintainers_draw_and_import(benchmark):
    team, owner = make_team()
    entry = make_published(benchmark, team=team)
    url = cell_url(draw(benchmark), 1)

    def answers(client):
        responses = (
            client.get(OVERVIEW),
            client.get(url),
            client.post(OVERVIEW + "samples/", {"size": 2, "seed": 1}),
            client.post(OVERVIEW + "import/", table(entry)),
        )
        return [response.status_code for response in responses]

    assert answers(client_for(None)) == [302] * 4
    for person in (owner, make_user(team=team), make_user()):
        assert answers(client_for(person)) == [403] * 4
    assert answers(staff(benchmark)) == [200, 200, 403, 403]
    assert (Sample.objects.count(), Label.objects.count()) == (1, 0)
    assert answers(staff(benchmark, "maintainer")) == [200, 200, 302, 302]
    assert (Sample.objects.count(), Label.objects.count()) == (2, 1)


def test_refusals_are_shown_on_the_forms(benchmark):
    entry, client = make_published(benchmark), staff(benchmark, "maintainer")
    response = client.post(OVERVIEW + "samples/", {"size": 19, "seed": 4321})
    assert "only 18 cells" in response.text and "4321" in response.text
    response = client.post(OVERVIEW + "import/", table(entry, "maybe"))
    assert response.status_code == 400 and "labels.csv, line 2" in response.text


def test_an_import_does_not_confirm_a_sealed_submissions_name(benchmark):
    response = staff(benchmark, "maintainer").post(
        OVERVIEW + "import/", table(make_entry(benchmark))
    )
    assert "has no entry" in response.text


def test_more_samples_cost_no_more_queries(benchmark, django_assert_max_num_queries):
    make_entry(benchmark)
    for seed in range(12):
        draw(benchmark, seed=seed)
    client = staff(benchmark, "maintainer")
    with django_assert_max_num_queries(18):
        assert client.get(OVERVIEW).text.count("Start rating") == 12
