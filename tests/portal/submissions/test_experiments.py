"""Experiments, their votes, the baseline, the list and private comparisons."""

import io
import json

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import OperationalError
from django.test import Client
from django.urls import reverse

from judging.models import Benchmark
from leaderboard.access import OPERATOR
from leaderboard.models import Membership, Role
from leaderboard.models.experiments import Baseline, Experiment, ExperimentBook, ExperimentResult
from leaderboard.workflow import release_claims
from portal.accounts import own_account, teams
from portal.hosting.deletion import delete_benchmark
from portal.submissions import tasks
from portal.submissions.experiments import previews
from tests.support.experiments import PLANTED, as_file, make_experiment, plant_experiment, report_on
from tests.support.factories import (
    FACTS,
    book_stating,
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_team,
    make_user,
)
from tests.support.hosting import fix_claim
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.uploading import post_files, upload

API = "/api/v1/benchmarks/pottery/"
OWN_TABLES = (Experiment, ExperimentBook, ExperimentResult, Baseline)


@pytest.fixture
def user(team):
    return team.memberships.get().user


def send(client, files, **fields):
    return post_files(client, f"{API}experiments/", files, {"system_name": "Trial"} | fields)


def attach(client, experiment, report):
    return client.post(f"/api/v1/experiments/{experiment.pk}/votes/", {"votes": as_file(report)[1]})


def patch(client, path, **changes):
    return client.patch(f"/api/v1/{path}/", changes, content_type="application/json")


def other_rows():
    models = (model for model in apps.get_models() if model not in OWN_TABLES)
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def test_an_experiment_changes_no_other_table_so_nothing_can_count_reuse_or_judge_it(
    benchmark, team, user, provider
):
    make_llm_judge(provider, official_for=benchmark)
    before = other_rows()
    experiment = plant_experiment(benchmark, user)
    drain()
    assert experiment.results.count() == 2 and other_rows() == before
    outside = [model for model in apps.get_models() if model not in OWN_TABLES]
    assert not [
        r for m in outside for r in m._meta.related_objects if r.related_model in OWN_TABLES
    ]
    with pytest.raises(TypeError):
        experiment.entry.save()


def test_its_team_finds_every_planted_word_and_nobody_else_can_name_it(benchmark, team, user):
    published, experiment = make_published(benchmark, team=team), plant_experiment(benchmark, user)
    own, staff = client_for(user), client_for(make_user(team="Rivals", role="maintainer"))
    found = "".join(own.get(f"/experiments/{experiment.pk}/{p}").text for p in ("", "books/1/"))
    assert [secret for secret in PLANTED if secret not in found] == []
    for path in (f"{API}compare/own/", "/b/pottery/compare/own/"):
        assert staff.get(path, {"a": experiment.pk, "b": published.slug}).status_code == 404
    path = f"submissions/{published.pk}"
    assert patch(own, path, tags=["bergamot"]).json()["tags"] == ["bergamot"]
    assert patch(staff, path, tags=[]).status_code == 403
    for page in (f"/api/v1/{path}/", f"/{path}/", f"/b/pottery/entries/{published.slug}/"):
        assert "bergamot" not in staff.get(page, follow=True).text


def test_any_number_of_books_scores_as_a_submission_would_and_flags_nothing(benchmark, owner):
    texts = [book_stating(*list(FACTS)[:count]) for count in (4, 3, 2, 1, 6)]
    files = {f"book_r{run}.md": text.encode() for run, text in enumerate(texts, 1)}
    described = {"metadata.yaml": b"config: {depth: 3}\ntags: [a, b]\nprompt_files: [x.md]"}
    made = send(owner, files | described | {"x.md": b"Explore."}, git_commit="4f2a").json()
    assert (made["status"], len(made["books"]), made["tags"]) == ("judging", 5, ["a", "b"])
    assert made["private_metadata"] == {"config": {"depth": "3"}, "git_commit": "4f2a"}
    three = dict(list(files.items())[:3])
    same = send(owner, three).json()["id"]
    assert send(owner, three).json()["id"] == same
    assert owner.get(f"/api/v1/experiments/{same}/scorecard/").status_code == 409
    tasks.sweep()

    real = upload(owner, three, system_name="Heron", tags="final", git_commit="9c1d").json()
    drain()
    assert (real["tags"], real["private_metadata"]) == (["final"], {"git_commit": "9c1d"})
    assert not benchmark.entries.get().flags.exists()
    assert owner.get(f"{API}submissions/").json()["quotas"][0]["used"] == 1
    ours = owner.get(f"/api/v1/experiments/{same}/scorecard/").json()
    theirs = owner.get(f"/api/v1/submissions/{real['id']}/scorecard/").json()
    for key in ("mean_recall", "ci95", "runs_sorted", "pass_all"):
        assert ours["score"][key] == theirs["score"][key]
    assert [book["missed"] for book in ours["books"]] == [b["missed"] for b in theirs["books"]]
    assert (ours["score"]["rank"], ours["next_fixes"]) == (None, theirs["next_fixes"])
    assert (ours["since_last"]["submission"], theirs["since_last"]) == (made["id"], None)


def test_web_pages_are_runs_or_one_book_as_the_team_says(benchmark, owner):
    files = {f"{name}.html": f"<h1>{name}</h1><p>About {name}.</p>".encode() for name in "ab"}
    books = [send(owner, files, files_are=each).json()["books"] for each in ("runs", "pages")]
    assert list(map(len, books)) == [2, 1]


def test_the_limits_are_stated_and_deleting_frees_them(benchmark, owner, settings):
    settings.CLAIMBOARD_EXPERIMENTS_PER_TEAM = settings.CLAIMBOARD_EXPERIMENT_STORAGE_MB = 1
    assert "The limit is 1 MB" in send(owner, {"a.md": b"word " * 300_000}).json()["detail"]
    many = {f"book_r{run}.md": b"Book %d" % run for run in range(1, 102)}
    assert "can have 100 books" in send(owner, many).json()["detail"]
    first = send(owner, {"a.md": b"One."}).json()["id"]
    refused = send(owner, {"a.md": b"Two."})
    assert refused.status_code == 409 and "limit of 1 experiment" in refused.json()["detail"]
    assert owner.get(f"{API}experiments/").json()["limits"][0]["experiments"] == 1
    assert owner.delete(f"/api/v1/experiments/{first}/").status_code == 204
    assert not ExperimentBook.objects.exists()
    assert send(owner, {"a.md": b"Two."}).status_code == 201


def test_the_votes_of_a_real_score_run_are_checked_replaced_and_removed(
    benchmark, owner, user, provider, tmp_path
):
    make_llm_judge(provider, passes=3)
    texts = [book_quoting("K-1", "K-2"), book_quoting("K-3")]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.md").write_text(text)
    arguments = ["--benchmark", "pottery", "--judge", "model", "--json", "--yes"]
    out = io.StringIO()
    call_command("score", tmp_path / "1.md", tmp_path / "0.md", *arguments, stdout=out)
    report = json.loads(out.getvalue())
    experiment = make_experiment(benchmark, user, texts)
    own = attach(owner, experiment, report | {"mean_recall": 99}).json()["scores"][0]
    assert own["judge"].startswith("model@self-reported-") and own["self_reported"]
    assert (own["mean_recall"], own["ci95"]) == (report["mean_recall"], report["ci95"])
    page = owner.get(f"/experiments/{experiment.pk}/")
    assert [book.recall for book in page.context["card"].books] == [2 / 6, 1 / 6]
    assert "<blockquote>" in page.text and "not found in the book" not in page.text

    first, second = report["books"]
    many_votes = {code: cast * 6 for code, cast in first["votes"].items()}
    faults = {
        "same hash as book_r2.md": {"books": [first | {"sha256": "0"}, second]},
        "same book twice": {"books": [first, second, first]},
        "see K-2": {"claims": report["claims"] | {"K-2": "0"}},
        "not the majority": {"books": [first | {"verdicts": second["verdicts"]}, second]},
        "has no votes": {"books": [first | {"votes": {}}, second]},
        "can have 15 votes": {"books": [first | {"votes": many_votes}, second]},
        "whole output": {"claims": None},
    }
    for cause, change in faults.items():
        assert cause in attach(owner, experiment, report | change).json()["detail"]
    assert experiment.results.count() == 2
    replaced = attach(owner, experiment, report_on(benchmark, texts, FACTS)).json()["scores"]
    assert [score["mean_recall"] for score in replaced] == [100, 25]
    left = owner.delete(f"/api/v1/experiments/{experiment.pk}/votes/").json()["scores"]
    assert [score["judge"] for score in left] == ["offline"]


def test_the_forms_take_books_and_votes_and_need_the_csrf_token(benchmark, owner, user):
    text = book_stating("K-1")
    report = report_on(benchmark, [text], ["K-1"])

    def upload_with(votes, client=owner):
        files = {"files": SimpleUploadedFile("book.md", text.encode()), "votes": as_file(votes)[1]}
        return client.post("/b/pottery/experiment/", files | {"system_name": "Kept as typed"})

    refused = upload_with(report | {"books": []})
    assert refused.status_code == 400 and "same hash as book.md" in refused.text
    assert "Kept as typed" in refused.text and not Experiment.objects.exists()
    page = upload_with(report).url
    assert "The preview is being made" in owner.get(page).text
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(user)
    upload_with(report | {"judge": "other"}, strict)
    strict.post(f"{page}votes/", {"action": "remove"})
    assert (Experiment.objects.count(), ExperimentResult.objects.count()) == (1, 1)
    owner.post(f"{page}votes/", {"action": "remove"})
    assert not ExperimentResult.objects.exists()
    attached = owner.post(f"{page}votes/", {"votes": as_file(report)[1]}, follow=True)
    assert "Judged by mossjudge@self-reported-" in attached.text


def test_the_baseline_the_list_and_comparisons(benchmark, owner, team, user):
    def trial(count, **settings):
        texts = [book_stating(*list(FACTS)[:count])]
        report = report_on(benchmark, texts, list(FACTS)[:count], **settings)
        return make_experiment(benchmark, user, texts, report=report, tags=f"t{count}, all")

    def compare(a, b, **query):
        return owner.get(f"{API}compare/own/", {"a": a, "b": b} | query)

    def since(path):
        change = owner.get(f"/api/v1/{path}/scorecard/").json()["since_last"]
        return change and (change["submission"], change["is_baseline"], change["gained"])

    one, two, four, other = trial(1), trial(2), trial(4), trial(5, temperature=0)
    rival, hidden = make_published(benchmark), make_entry(benchmark)
    private = make_entry(benchmark, team=team, keep_private=True)
    drain()
    assert since(f"experiments/{four.pk}") == (str(two.pk), False, ["K-3", "K-4"])
    assert owner.post(f"/api/v1/baselines/{one.pk}/").status_code == 204
    assert since(f"experiments/{four.pk}") == (str(one.pk), True, ["K-2", "K-3", "K-4"])
    assert since(f"submissions/{private.pk}")[:2] == (str(one.pk), True)
    assert "cannot be compared with" in owner.get(f"/experiments/{other.pk}/").text

    gap = compare(four.pk, one.pk).json()
    assert gap["judge"].startswith("mossjudge@") and gap["mean_recall"]["delta"] == 50
    assert compare(other.pk, one.pk).json()["judge"] == "offline"
    assert compare(other.pk, one.pk, judge=gap["judge"]).status_code == 409
    assert compare(private.pk, rival.slug).json()["mean_recall"]["delta"] == 0
    assert [compare(one.pk, b).status_code for b in (hidden.pk, hidden.slug)] == [404, 404]
    for b in ("", one.pk, private.pk, rival.slug):
        page = owner.get(reverse("compare_own", args=["pottery"]), {"a": four.pk, "b": b})
        assert "that separate them" in page.text and "no-store" in page["Cache-Control"]
        assert "/b/pottery/claims/K-2/?judge=moss" not in page.text

    def listed(**query):
        ids = [row.entry.pk for row in owner.get("/submissions/", query).context["rows"]]
        results = owner.get(f"{API}experiments/", query).json()["results"]
        assert [each["id"] for each in results] == list(map(str, ids))
        return ids

    assert listed() == [each.pk for each in (private, other, four, two, one)]
    assert listed(tag="t2") == [two.pk] and listed(kind="submission") == [private.pk]
    assert listed(judge=gap["judge"]) == [four.pk, two.pk, one.pk]
    trend = owner.get("/submissions/", {"tag": "all"}).context["history"].trend
    assert [round(6 * point.score.mean_recall) for point in trend.points] == [1, 2, 4, 5]
    assert trend.baseline == trend.points[0].y

    changed = patch(owner, f"experiments/{two.pk}", version="2", private_metadata={"k": "Deep"})
    assert (changed.json()["version"], changed.json()["tags"]) == ("2", ["t2", "all"])
    assert patch(owner, f"experiments/{two.pk}", tags="x", system_name="").status_code == 400
    assert listed(q="deep t2") == [two.pk]
    edit = reverse("private_metadata", args=[two.pk])
    shown = {field.name: field.value() or "" for field in owner.get(edit).context["form"]}
    assert owner.post(edit, shown | {"model": "Large", "tokens_1": "1.2M"}).status_code == 302
    now = owner.get(f"/api/v1/experiments/{two.pk}/").json()
    assert (now["metadata"]["tokens"], now["private_metadata"]) == ([1_200_000], {"k": "Deep"})
    assert listed(q="large") == [two.pk]
    edit = reverse("private_metadata", args=[private.pk])
    assert owner.post(edit, {"private_metadata": "no colon"}).status_code == 400
    owner.post(edit, {"tags": "final", "private_metadata": "git_commit: 0123"})
    assert listed(tag="final", q="0123") == [private.pk]
    owner.delete(f"/api/v1/experiments/{one.pk}/")
    assert since(f"submissions/{private.pk}") is None


def test_an_erratum_renews_the_preview_and_sealing_hides_it(benchmark, owner, user):
    experiment = plant_experiment(benchmark, user)
    release_claims.release(fix_claim(benchmark, "K-6", rubric="Stricter."), OPERATOR, "A fix.")
    tasks.sweep()
    path = f"/api/v1/experiments/{experiment.pk}/"
    assert [score["version"] for score in owner.get(path).json()["scores"]] == [1, 2, 1]

    Benchmark.objects.update(visibility="sealed")
    assert owner.get(path).status_code == 404
    assert "is sealed" in send(owner, {"a.md": b"One."}).json()["detail"]
    page = owner.get("/submissions/").text
    assert "1 experiment is hidden" in page and PLANTED[0] not in page
    client_for(make_team()[1]).post(reverse("delete_hidden_experiments"))
    assert Experiment.objects.exists()
    owner.post(reverse("delete_hidden_experiments"))
    assert not Experiment.objects.exists()


def test_a_preview_that_raises_is_tried_once_and_delays_no_other(benchmark, owner, monkeypatch):
    real, read, errors = previews.votes_on, [], [OperationalError(), ValueError()]

    def votes_on(text):
        read.append(text)
        if text == "Bad." and errors:
            raise errors.pop(0)
        return real(text)

    def status(made):
        return owner.get(f"/api/v1/experiments/{made}/").json()["status"]

    monkeypatch.setattr(previews, "votes_on", votes_on)
    good, bad = (send(owner, {"a.md": text}).json()["id"] for text in (b"Good.", b"Bad."))
    with previews._busy:
        tasks.sweep()
    with pytest.raises(OperationalError):
        tasks.sweep()
    assert (read, status(bad)) == (["Bad."], "judging")
    tasks.sweep()
    tasks.sweep()
    assert (read[1:], status(bad), status(good)) == (["Bad.", "Good."], "failed", "judged")
    assert "could not be made" in owner.get(f"/experiments/{bad}/").text
    listed = owner.get("/submissions/").text
    assert "preview failed" in listed and "data-busy" not in listed
    again = send(owner, {"a.md": b"Bad."}).json()["id"]
    tasks.sweep()
    previews._make_preview(Experiment.objects.get(pk=again))  # as a second worker would
    assert (status(again), ExperimentResult.objects.count()) == ("judged", 2)


def test_the_list_of_claims_shows_ten_runs_or_the_chosen_one(benchmark, owner, user):
    experiment = make_experiment(benchmark, user, [f"Book {run}." for run in range(12)])

    def runs(**query):
        claims = owner.get(f"/experiments/{experiment.pk}/", query).context["claims"]
        return [cell.run for cell in claims[0].cells]

    assert (runs(), runs(missed=12)) == (list(range(1, 11)), [12])


def test_a_team_that_is_shut_out_can_delete_them_but_one_member_cannot(
    benchmark, owner, team, user
):
    make_experiment(benchmark, user)
    Benchmark.objects.update(has_teams=False)
    assert "has no teams" in send(owner, {"a.md": b"One."}).json()["detail"]
    Benchmark.objects.update(visibility="private")
    colleague = Membership.objects.create(team=team, user=make_user()).user
    role = Role.objects.create(user=colleague, benchmark=benchmark, level=Role.Level.MEMBER)
    Role.objects.create(user=make_user(), benchmark=benchmark, level=Role.Level.MEMBER)
    owner.post(reverse("delete_hidden_experiments"))
    assert Experiment.objects.exists()
    role.delete()
    assert "1 experiment is hidden" in owner.get("/submissions/").text
    owner.post(reverse("delete_hidden_experiments"))
    assert not Experiment.objects.exists()


@pytest.mark.parametrize("what", ["benchmark", "team", "team that submitted", "account"])
def test_it_blocks_no_deletion_and_goes_with_it(db, what):
    benchmark, (team, user) = make_benchmark(), make_team()
    plant_experiment(benchmark, user)
    if what == "team that submitted":
        make_entry(benchmark, team=team)
    if what == "benchmark":
        delete_benchmark(benchmark, OPERATOR)
    elif what == "account":
        own_account.close(user)
    else:
        teams.delete_team(team, user)
    assert [model.objects.count() for model in OWN_TABLES] == [0, 0, 0, 0]
