from dataclasses import replace

import pytest
from django.template.loader import render_to_string

from judging import claimsets
from judging.models import Book
from leaderboard import tasks
from leaderboard.models import BookCitations, Entry
from tests.support.factories import make_benchmark, make_claims, make_entry, make_team, make_user

pytestmark = pytest.mark.django_db

EVIDENCE = ({"path": "studio/kiln.py", "table": "studio.firings"},)
CLAIMS = [replace(claim, spec=replace(claim.spec, evidence=EVIDENCE)) for claim in make_claims()]
ESTATE = {"paths": ["studio/glaze.py", "studio/kiln.py"], "tables": ["studio.firings"]}
BOOK = "See `studio/kiln.py`, `studio/glaze.py`, `quillon/tax.py` and `studio/wheel.py`."


def release(benchmark, estate):
    claimsets.release(claimsets.draft(benchmark, CLAIMS, strata=[], estate=estate))


def measured(**fields):
    benchmark = make_benchmark(claims=CLAIMS, run_count=1, **fields)
    release(benchmark, ESTATE)
    team, owner = make_team()
    entry = make_entry(benchmark, [BOOK], team=team, system_name="Quillon")
    tasks.sweep()
    return entry, owner


@pytest.fixture
def shown(rf):
    def render(entry, user):
        request = rf.get("/")
        request.user = user
        entry.refresh_from_db()
        return render_to_string("parts/citations.html", {"entry": entry, "request": request})

    return render


def test_a_book_gets_its_figures_and_they_follow_a_new_version():
    entry, _ = measured()
    figures = BookCitations.objects.get()
    assert (figures.source_recall, figures.precision) == (0.5, 0.5)
    assert figures.unknown == [["paths", "quillon/tax.py"], ["paths", "studio/wheel.py"]]

    release(entry.benchmark, None)
    tasks.sweep()
    figures = BookCitations.objects.get()
    assert (figures.source_recall, figures.precision, figures.unknown) == (0.5, None, [])


def test_the_team_sees_its_figures_blind_staff_see_them_masked_and_outsiders_nothing(shown):
    entry, owner = measured()
    assert "2 of 4" in shown(entry, owner) and "quillon/tax.py" in shown(entry, owner)
    for_staff = shown(entry, make_user(role="reviewer", benchmark=entry.benchmark))
    assert "[masked]/tax.py" in for_staff and "quillon" not in for_staff
    assert shown(entry, make_user()).strip() == ""


def test_a_sealed_benchmark_shows_figures_once_published_and_never_names(shown):
    entry, owner = measured(visibility="sealed")
    assert shown(entry, owner).strip() == ""
    Entry.objects.update(state="published")
    assert "2 of 4" in shown(entry, owner) and "wheel" not in shown(entry, owner)


def test_nothing_is_quoted_from_a_withheld_book(shown):
    entry, owner = measured()
    Book.objects.update(holds_canary=True)
    assert "wheel" not in shown(entry, owner)
