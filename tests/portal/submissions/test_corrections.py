"""Correcting a submission's metadata."""

import io
import json
import zipfile

import pytest
from django.test import Client

from judging.models import AuditEvent, Benchmark, Job
from leaderboard.access import OPERATOR, Viewer
from leaderboard.checks import run as checks
from leaderboard.display.name_mask import mask_for
from leaderboard.importing import import_benchmark
from leaderboard.importing.results import import_results
from leaderboard.models import Entry
from leaderboard.workflow import publish as publishing
from portal.submissions import quotas
from portal.submissions.models import Notice
from tests.support.checkouts import write_checkout
from tests.support.factories import client_for, drain, make_entry, make_published, make_user
from tests.support.uploading import three_books, upload

CANARY = "plum-7f3a-91c2-kite"


@pytest.fixture
def maintainer(db):
    return client_for(make_user("keeper@example.org", role="maintainer"))


def patch(client, entry, **keys):
    return client.patch(f"/api/v1/submissions/{entry.pk}/", keys, "application/json")


def exported(slug, entry):
    archive = zipfile.ZipFile(io.BytesIO(Client().get(f"/b/{slug}/export.zip").getvalue()))
    own = {n.split("/")[-1]: n for n in archive.namelist() if f"/{entry.slug}/" in n}
    return archive, archive.read(own["metadata.yaml"]), archive.read(own["provenance.json"])


def test_a_team_corrects_a_name_and_review_stays_blind(benchmark, owner, team, maintainer):
    make_user("wren@example.org", team=team)
    books = three_books()
    books["book_r1.md"] += b"\nWritten by Quilon 7.31-beta, also known as Zephyrine.\n"
    upload(owner, books, system_name="Quilon", version="7.31-beta", model_cost=["1", "", "3"])
    drain()
    entry, jobs = Entry.objects.get(), Job.objects.count()

    keys = {"system_name": " Zephyrine ", "version": "8", "model_cost": [1, "$2", 3]}
    answer = patch(owner, entry, **keys, reason="We are the Wagtail people").json()
    assert answer["metadata"]["system_name"] == answer["score"]["system_name"] == "Zephyrine"
    assert (answer["score"]["total_cost"], answer["score"]["slug"][:11]) == (6, "zephyrine-8")
    first = {"key": "system_name", "before": "Quilon", "after": "Zephyrine"}
    assert answer["corrections"][0]["changes"][0] == first
    (warning,) = answer["warnings"]
    assert "“Zephyrine”" in warning
    assert "checks have not finished" in publishing.obstacle(Entry.objects.get())
    drain()
    assert (Job.objects.count(), quotas.quota_of(team, benchmark).used) == (jobs, 1)
    assert Notice.objects.filter(user__email="wren@example.org", title__contains="corrected")

    masked = mask_for(Entry.objects.get()).apply("Written by Quilon 7.31-beta.")
    assert ("Quilon" in masked, "7.31" in masked) == (False, False)
    pages = [
        f"/api/v1/submissions/{entry.pk}/",
        f"/submissions/{entry.pk}/",
        f"/submissions/{entry.pk}/correct/",
        f"/b/pottery/books/{entry.books[0].label}/",
        f"/b/pottery/review/log/?submission={entry.pk}",
        "/notices/",
    ]
    answers = [maintainer.get(page, follow=True) for page in pages]
    assert [each.status_code for each in answers] == [200, 200, 403, 200, 200, 200]
    seen = "".join(each.text for each in answers).lower()
    assert "entry.corrected" in seen
    assert [word for word in ("quilon", "zephyrine", "7.31-b", "wagtail") if word in seen] == []
    assert patch(maintainer, entry, system_name="Zephyrine", reason="A guess.").status_code == 403

    publishing.close_review(entry, OPERATOR)
    patch(owner, entry, model="Large")
    assert Notice.objects.filter(user__email="keeper@example.org", title__contains="corrected")
    drain()
    publishing.publish(entry, OPERATOR)
    public = Client().get(f"/b/pottery/entries/{entry.slug}/").text
    assert ("Zephyrine" in public, "Quilon" in public, "Corrections" in public) == (1, 0, 0)


def test_a_correction_is_validated_and_saves_all_or_nothing(benchmark, owner, team):
    entry = make_entry(benchmark, team=team, system_name="Heron")
    for keys, cause in [
        ({"system_name": " "}, "needs a name"),
        ({"system_name": "x" * 201}, "the limit is 200"),
        ({"version": 1.10}, "in quotes"),
        ({"notes": {"a": 1}}, "must be text"),
        ({"track": "fast"}, "frozen-brief or custom"),
        ({"tokens": [1, 2]}, "list of 3 figures"),
        ({"seconds": 12}, "list of 3 figures"),
        ({"model_cost": [1, -2, 3]}, "not an amount"),
        ({"state": "published"}, "cannot be corrected"),
        ({"keep_private": "maybe"}, "true or false"),
    ]:
        refused = patch(owner, entry, model="Large", **keys)
        (problem,) = refused.json()["problems"]
        assert (refused.status_code, problem["place"], cause in problem["cause"]) == (400, *keys, 1)
    url = f"/api/v1/submissions/{entry.pk}/"
    assert owner.patch(url, "[1]", "application/json").status_code == 400
    assert patch(owner, entry, reason="Nothing else.").status_code == 400
    same = patch(owner, entry, system="Heron", model=None).json()
    assert (same["metadata"]["model"], same["corrections"]) == ("", [])
    assert patch(client_for(make_user(team="Others")), entry, model="Large").status_code == 404


def test_after_publication_a_maintainer_corrects_it_visibly(benchmark, owner, team, maintainer):
    private = {"notes": "Call 555-0199", "contact": "old@example.org"}
    entry = make_published(benchmark, team=team, system_name="Hreon", **private)
    page = f"/b/pottery/entries/{entry.slug}/"
    assert "Hreon" in Client().get(page).text
    keys = {"system_name": "Heron", "notes": "", "contact": "new@example.org"}
    assert patch(owner, entry, **keys).status_code == 403
    assert "needs a reason" in patch(maintainer, entry, **keys).json()["detail"]
    assert patch(maintainer, entry, **keys, reason="A <typo>.").json()["status"] == "published"

    shown = Client().get(page).text
    assert "System name: “Hreon” became “Heron”." in shown
    assert "A &lt;typo&gt;." in shown
    described = Client().get(f"/api/v1/benchmarks/pottery/entries/{entry.slug}/").json()
    _, metadata, provenance = exported("pottery", entry)
    assert (described["system_name"], b'"Heron"' in metadata) == ("Heron", True)
    assert described["corrections"] == json.loads(provenance)["corrections"]
    assert [c["key"] for c in described["corrections"][0]["changes"]] == ["system_name", "notes"]
    public = f"{shown} {described} {metadata} {provenance}"
    assert [word for word in ("555-0199", "@example.org") if word in public] == []
    assert "A <typo>." in Notice.objects.get(title__contains="maintainer corrected").body
    assert AuditEvent.objects.get(action="entry.corrected_by_maintainer").reason == "A <typo>."

    publishing.withdraw(entry, Viewer(team.founder))
    assert patch(owner, entry, system_name="Sly").status_code == 403


def test_importing_again_keeps_a_correction_and_an_export_carries_it(maintainer, tmp_path):
    write_checkout(tmp_path / "checkout")
    import_benchmark(tmp_path / "checkout", "first")
    entry = Entry.objects.order_by("slug").first()
    keys = {"system_name": "Egret", "model_cost": [2] * entry.runs.count()}
    assert patch(maintainer, entry, **keys, reason="Renamed by its makers.").status_code == 200
    report = import_benchmark(tmp_path / "checkout", "first")
    entry.refresh_from_db()
    assert (entry.system_name, entry.runs.first().model_cost, report.updated) == ("Egret", 2, 0)
    assert [w for w in report.warnings if "keeps its corrected model_cost" in w]

    exported("first", entry)[0].extractall(tmp_path / "export")
    (root,) = (path.parent for path in (tmp_path / "export").rglob("manifest.json"))
    for slug in ("first", "second", "second"):
        import_benchmark(root, slug)
        copy = Entry.objects.get(benchmark__slug=slug, slug=entry.slug)
        assert (copy.system_name, copy.corrections.get().reason[:7]) == ("Egret", "Renamed")


def test_a_maintainer_corrects_graded_results_from_their_page(maintainer, tmp_path):
    table = tmp_path / "results.csv"
    table.write_text("entry,run,item,result\nAhs,1,a,pass\nAhs,1,b,fail\n")
    import_results([table], "chores")
    entry = Entry.objects.get()
    page, url = f"/b/chores/entries/{entry.slug}/", f"/submissions/{entry.pk}/correct/"
    assert [url in client.get(page).text for client in (maintainer, Client())] == [True, False]
    form = {field.name: field.value() or "" for field in maintainer.get(url).context["form"]}
    form["system_name"] = "Ash"
    assert "needs a reason" in maintainer.post(url, form).context["form"].errors["reason"][0]
    assert maintainer.post(url, form | {"reason": "A typo."}).url == page
    drain()
    table.write_text(table.read_text() + "Ahs,2,a,pass\nAhs,2,b,pass\n")
    import_results([table], "chores")
    entry = Entry.objects.get()
    assert (entry.system_name, entry.runs.count(), bool(entry.checked_at)) == ("Ash", 2, True)


def test_the_checks_see_a_canary_that_a_correction_adds(benchmark, owner, team, maintainer):
    Benchmark.objects.update(canary=CANARY, auto_publish=True)
    benchmark.refresh_from_db()
    entry = make_entry(benchmark, team=team, notes=CANARY, keep_private=True)
    patch(owner, entry, notes="Nothing to see.")
    drain()
    checks.clear_flag(entry.flags.get(kind="canary"), OPERATOR, "It was pasted by mistake.")
    assert patch(owner, entry, model=CANARY, keep_private=False).status_code == 200
    drain()
    entry.refresh_from_db()
    assert "canary" in publishing.obstacle(entry)
    publishing.close_review(entry, OPERATOR)
    refused = patch(maintainer, entry, effort=CANARY, reason="More detail.")
    assert "Remove the canary" in refused.json()["detail"]


def test_checks_that_began_before_a_correction_do_not_count(benchmark, owner, team, monkeypatch):
    entry = make_entry(benchmark, team=team)
    with monkeypatch.context() as during:
        during.setattr(checks.citations, "measure", lambda _: patch(owner, entry, model="Late"))
        checks.screen(entry)
    assert list(checks.unchecked()) == [entry]
    drain()
    assert list(checks.unchecked()) == []


def test_an_old_form_saves_only_its_changes_or_shows_the_conflict(benchmark, owner, team):
    entry = make_entry(benchmark, team=team, system_name="Heron", tokens=(1, 2, 3), notes="a\nb")
    url = f"/submissions/{entry.pk}/correct/"
    old = {field.name: field.value() or "" for field in owner.get(url).context["form"]}
    patch(owner, entry, model="Large", tokens=[10, 2, 3])
    assert owner.post(url, old | {"version": "2", "tokens_3": "1k"}).status_code == 302
    entry.refresh_from_db()
    assert (entry.model, entry.version) == ("Large", "2")
    assert [run.tokens for run in entry.runs.all()] == [10, 2, 1000]
    assert [c["key"] for c in entry.corrections.last().changes] == ["version", "tokens"]
    page = owner.post(url, old | {"model": "Small", "seconds_1": "soon"})
    assert (page.status_code, "changed this to “Large”" in page.text) == (400, True)
    assert ('value="Small"' in page.text, "is not a time" in page.text) == (True, True)
