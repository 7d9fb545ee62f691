"""Register, then run: the API, the pages, the counts, blind review and exports."""

import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from judging.core.errors import InputError
from judging.models import AuditEvent, Benchmark
from leaderboard.access import OPERATOR, Viewer
from leaderboard.core.export_format.ledger_check import Evidence
from leaderboard.core.export_format.ledger_reading import read_receipt
from leaderboard.core.export_format.settings import read_settings
from leaderboard.core.export_format.verify import verify
from leaderboard.core.stats.predictions import Check, check_above, check_better
from leaderboard.core.stats.scoring import Tally
from leaderboard.models import Entry, Registration, Team
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import release_claims
from portal.accounts import teams
from portal.hosting.benchmark_settings import configure
from portal.hosting.deletion import delete_benchmark
from portal.submissions.models import Draft, Notice
from portal.submissions.registrations import actions
from tests.support.crawling import leaks, read
from tests.support.factories import (
    client_for,
    drain,
    make_benchmark,
    make_published,
    make_team,
    make_user,
)
from tests.support.hosting import as_posted, fix_claim
from tests.support.registering import SAID, register
from tests.support.result_uploads import make_task_board, table, words_of
from tests.support.reviewing import cell_of, post_ruling
from tests.support.uploading import post_files, three_books, upload

CANARY = "canary-7f3a9c1e5b2d4f6a8c0e"


@pytest.fixture
def benchmark(db):
    return make_benchmark(registration="offered", quota_submissions=0)


@pytest.fixture
def team(db):
    return client_for(make_team("Wagtail Labs")[1])


def judged(client, registration, **fields):
    fields.setdefault("system_name", SAID["system_name"])
    answer = upload(client, registration=registration, **fields)
    assert answer.status_code == 201, answer.text
    drain()
    return Entry.objects.get(pk=answer.json()["id"])


def published(client, registration, **fields):
    entry = judged(client, registration, **fields)
    publishing.publish(entry, OPERATOR)
    return entry


def shown(entry, slug="pottery"):
    visitor = client_for(None)
    page = words_of(visitor.get(f"/b/{slug}/entries/{entry.slug}/"))
    return page, visitor.get(f"/api/v1/benchmarks/{slug}/entries/{entry.slug}/").json()


def refusal(answer):
    return answer.status_code, answer.json()["detail"]


def test_a_figure_holds_or_not_and_says_when_that_is_noise():
    most, few = Tally([1] * 36 + [0] * 4, 1), Tally([1] * 10 + [0] * 30, 1)
    nearly = Tally([1] * 35 + [0] * 5, 1)
    above = [check_above(most, threshold) for threshold in (50, 89.9, 90, 99.9)]
    assert [(each.held, each.resolved) for each in above] == [
        *((True, True), (True, False)),
        *((False, False), (False, True)),
    ]
    gaps = [
        check_better(*pair) for pair in ((most, few), (most, nearly), (most, most), (few, most))
    ]
    assert [(each.held, each.resolved, each.value) for each in gaps] == [
        *((True, True, 65), (True, False, 2.5)),
        *((False, False, 0), (False, True, -65)),
    ]
    assert check_better(most, None) == Check("better_than", held=None)


def test_one_upload_fills_a_registration_and_gets_its_labels(benchmark, team):
    made = register(team)
    said, stored = made.json(), Registration.objects.get()
    assert (made.status_code, said["status"], len(said["labels"])) == (201, "open", 3)
    assert register(team).json()["id"] == said["id"]  # a retry
    [line] = team.get(made["Location"]).json()["receipt"]["lines"]
    assert (line["opening"]["content"]["labels"], [line]) == (
        said["labels"],
        said["receipt"]["lines"],
    )
    assert team.patch(made["Location"], {}, content_type="application/json").status_code == 405

    books = three_books()
    assert upload(team, dict(list(books.items())[:2]), registration=said["id"]).status_code == 400
    fields = {"registration": said["id"], "system_name": "Another"}
    sent = upload(team, books, **fields).json()
    assert [book["label"] for book in sent["books"]] == said["labels"]
    assert "differs from the registered one" in sent["warnings"][-1]
    assert upload(team, books, **fields).json()["id"] == sent["id"]  # a retry
    drain()
    assert refusal(upload(team, registration=said["id"])) == (
        409,
        "Another upload has filled this registration. Choose another, or register again.",
    )
    assert team.post(f"{made['Location']}abandon/").status_code == 409
    listed = team.get("/api/v1/benchmarks/pottery/registrations/").json()["registrations"]
    assert [(each["id"], each["status"]) for each in listed] == [(sent["id"], "filled")]
    own = [made["Location"], said["url"], sent["url"], f"/api/v1/submissions/{sent['id']}/"]
    answers = [read(team.get(url)) for url in own]
    assert {each.status for each in answers} == {200}
    assert leaks([read(made), *answers], [stored.nonce]) == []


def test_bad_input_and_limits_are_refused_with_their_cause(benchmark, team, monkeypatch):
    for fields, cause in [
        ({"expectation": " \n"}, "expectation: This field is required"),
        ({"falsifier": "x" * 2001}, "at most 2000 characters"),
        ({"falsifier": ["a"]}, "falsifier: Send text"),
        ({"above": 0.6}, "Write 60, or 0.6%"),
        ({"above": "100"}, "below 100"),
        ({"above": "nan"}, "Enter a number"),
        ({"better_than": "nobody"}, "No published entry here has the slug “nobody”"),
        ({"abov": 60}, "'abov' is not known"),
    ]:
        status, detail = refusal(register(team, **fields))
        assert (status, cause in detail) == (400, True), detail
    assert not Registration.objects.exists()

    monkeypatch.setattr(actions, "MOST_OPEN", 2)
    monkeypatch.setattr(actions, "MOST_A_DAY", 3)
    first, late = (register(team, above=x).json()["id"] for x in ("60.5 %", 0))
    assert "limit. Upload for one of them" in refusal(register(team))[1]
    assert team.post(f"/api/v1/registrations/{first}/abandon/").json()["status"] == "abandoned"
    Registration.objects.filter(pk=late).update(deadline=timezone.now() - timedelta(seconds=1))
    fresh = register(team).json()["id"]
    assert register(team, above=5).status_code == 429
    other = client_for(make_team()[1])
    for client, named, status, cause in [
        (team, first, 409, "was abandoned"),
        (team, late, 409, "The deadline of this registration was"),
        (team, fresh[:8], 400, "Give its whole id"),
        (other, fresh, 400, "Your team has no registration with this id"),
    ]:
        answer = upload(client, registration=named)
        assert (answer.status_code, cause in answer.text) == (status, True), answer.text
    assert "has an open registration, but" in upload(team).json()["warnings"][-1]


def test_the_setting_is_off_offered_or_required(db, team):
    benchmark = make_benchmark()
    assert refusal(register(team)) == (409, "Pottery does not take registrations.")
    assert "regist" not in words_of(team.get("/b/pottery/submit/")).lower()
    free = upload(client_for(make_team()[1]), registration="OSF 123").json()
    assert Entry.objects.get(pk=free["id"]).extras == {"registration": "OSF 123"}
    host = client_for(make_user(role="maintainer"))
    form = host.get("/b/pottery/manage/").context["form"]
    host.post("/b/pottery/manage/", as_posted(form, registration="required", registration_days=2))
    check = "/api/v1/benchmarks/pottery/submissions/check/"
    for answer in (upload(team), post_files(team, check, three_books(), {"system_name": "A"})):
        assert (answer.status_code, "must fill a registration" in answer.text) == (400, True)
    experiments = "/api/v1/benchmarks/pottery/experiments/"
    assert post_files(team, experiments, three_books(), {"system_name": "A"}).status_code == 201

    said, stored = register(team).json(), Registration.objects.get()
    assert stored.deadline - stored.created_at == timedelta(days=2)
    assert "Your team has an open one: give its id" in upload(team).text
    assert "--registration ID" in words_of(team.get("/b/pottery/submit/"))
    tried = post_files(team, experiments, three_books(), {"registration": said["id"]})
    assert (tried.status_code, "cannot fill a registration" in tried.text) == (400, True)
    publishing.reject(Entry.objects.get(), OPERATOR, "So that the number of runs can change.")
    configure(benchmark, OPERATOR, {"registration": "off", "run_count": 2})
    two = dict(list(three_books().items())[:2])
    sent = upload(team, two, system_name="A", registration=said["id"]).json()
    assert [book["label"] for book in sent["books"]] == said["labels"][:2]

    assert read_settings(b"registration: off", "benchmark.yaml").registration == "off"
    with pytest.raises(InputError, match="'off', 'offered' or 'required'"):
        read_settings(b"registration: yes", "benchmark.yaml")


def test_an_upload_with_no_name_takes_the_registered_one(benchmark, team):
    fields = {"registration": register(team).json()["id"]}
    for route in ("submissions/check/", "submissions/"):
        sent = post_files(team, f"/api/v1/benchmarks/pottery/{route}", three_books(), fields).json()
        assert sent["metadata"]["system_name"] == SAID["system_name"]
        assert "differs from the registered" not in str(sent["warnings"])


def test_the_submit_page_names_an_expired_choice_and_takes_a_double_click(benchmark, team):
    made = team.post("/b/pottery/register/", SAID)
    assert team.post("/b/pottery/register/", SAID).url == made.url
    late, fresh = Registration.objects.get().pk, register(team, above=10).json()["id"]
    post_files(team, "/b/pottery/submit/", three_books(), {"registration": late})
    draft = Draft.objects.get()
    assert draft.values["system_name"] == SAID["system_name"]
    Registration.objects.filter(pk=late).update(deadline=timezone.now())

    def submit(**chosen):
        fields = {"draft": draft.pk, "action": "submit", "system_name": "A", "track": "custom"}
        return post_files(team, "/b/pottery/submit/", {}, fields | chosen)

    old_link = team.get("/b/pottery/submit/", {"registration": late})
    assert old_link.context["form"]["registration"].value() == str(late)
    assert "correct the marked fields" in words_of(submit())
    assert "The deadline of this registration was" in words_of(submit(registration=late))
    assert {submit(registration=fresh).url for _ in range(2)} == {f"/submissions/{fresh}/"}


def test_an_abandoned_registration_is_copied_into_a_new_one(benchmark, team):
    rival = make_published(benchmark)
    typo = register(team, above="0.5%", better_than=rival.slug).json()["id"]
    page = team.post(f"/registrations/{typo}/abandon/", follow=True).text
    link = f"/b/pottery/register/?copy={typo}"
    assert f'href="{link}"' in page
    publishing.reject(rival, OPERATOR, "A mistake.")
    form = team.get(link).context["form"]
    assert not form["better_than"].is_hidden  # it must be cleared
    made = team.post(link, as_posted(form, better_than="", falsifier="Corrected."))
    new = Registration.objects.open().get()
    assert made.url == f"/registrations/{new.pk}/"
    assert (new.expectation, new.falsifier, new.above) == (SAID["expectation"], "Corrected.", 0.5)
    assert SAID["expectation"] not in client_for(make_team()[1]).get(link).text


def test_a_team_cannot_register_if_its_next_slot_is_after_the_deadline(db, team):
    benchmark = make_benchmark(registration="offered", quota_submissions=1, quota_days=30)
    judged(team, "")
    refused = register(team)
    assert (refused.status_code, "would expire before then" in refused.text) == (429, True)
    assert round(int(refused["Retry-After"]) / 86_400) == 30 - 14
    configure(benchmark, OPERATOR, {"registration_days": 30})
    assert register(team).status_code == 201


def test_a_sealed_board_tells_whether_it_held_only_once_published(db, team):
    benchmark = make_benchmark(registration="offered")
    entry = judged(team, register(team, above=1).json()["id"])
    own = f"/submissions/{entry.pk}/"
    assert "above 1% held" in words_of(team.get(own))
    Benchmark.objects.filter(pk=benchmark.pk).update(visibility="sealed")
    page = words_of(team.get(own))
    assert ("above 1%" in page, "above 1% held" in page, "50.0" in page) == (True, False, False)
    publishing.publish(entry, OPERATOR)
    assert "above 1% held It is 50.0%" in shown(entry)[0]


def test_an_entry_shows_whether_its_figures_held_now(benchmark, team):
    rival = make_published(benchmark, system_name="Bittern")
    said = register(team, above=50, better_than=rival.slug).json()
    entry = published(team, said["id"], system_name="Renamed")
    page, described = shown(entry)
    assert [(c["held"], c["value"]) for c in described["registration"]["checks"]] == [
        (False, 50),
        (False, 0),
    ]
    for words in (
        *SAID.values(),
        "differs from the submitted name",
        "Mean recall above 50% did not hold, within the noise",
        "It does not prove that the runs came after the statement",
    ):
        assert words in page

    reviewer = client_for(make_user(role="reviewer"))
    post_ruling(reviewer, cell_of(entry, "K-6"), "correct", "It is there in other words.")
    assert "Better than Bittern held, within the noise The gap is +5.6 points" in shown(entry)[0]
    publishing.reject(rival, OPERATOR, "A mistake.")
    page, described = shown(entry)
    assert "Better than an entry that is not on this board now cannot be checked" in page
    assert [c["held"] for c in described["registration"]["checks"]] == [True, None]


def test_a_figure_is_checked_again_after_an_erratum(benchmark, team):
    entry = published(team, register(team, above=40).json()["id"])
    text = "The van is serviced in Leeds every 9000 miles."
    draft = fix_claim(benchmark, "K-1", text=text, points=(text,))
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    release_claims.release(draft, OPERATOR, "K-1 was wrong.")
    route = f"/api/v1/benchmarks/pottery/entries/{entry.slug}/"
    checks = [team.get(route, {"version": v}).json()["registration"]["checks"][0] for v in (1, 2)]
    assert [(each["held"], each["value"]) for each in checks] == [(True, 50), (False, 33.3)]


def test_no_run_escapes_the_count_which_is_fixed_at_publication(benchmark, team):
    ids = [register(team, above=x).json()["id"] for x in range(1, 8)]
    abandoned, expired, private, deleted, rejected, still_open, best = ids
    team.post(f"/registrations/{abandoned}/abandon/")
    Registration.objects.filter(pk=expired).update(deadline=timezone.now())
    judged(team, private, keep_private="true")
    upload(team, registration=deleted)
    team.post(f"/api/v1/submissions/{deleted}/withdraw/")
    assert team.delete(f"/api/v1/submissions/{deleted}/").status_code == 204
    upload(team, registration=rejected)
    publishing.reject(Entry.objects.get(pk=rejected), OPERATOR, "No.")
    entry = published(team, best)
    team.post(f"/registrations/{still_open}/abandon/")
    page, described = shown(entry)
    assert described["other_registrations"] == {"abandoned": 2, "unpublished": 4}
    assert "6 other registrations here with no published entry: 2 abandoned, and 4 kept" in page
    page, described = shown(published(team, ""))
    assert described["registration"] is None
    assert "was not registered" in page
    assert "3 abandoned, and 3 kept" in page
    assert "left the board" not in page
    team.post(f"/api/v1/submissions/{best}/withdraw/")
    page, _ = shown(Entry.objects.get(state="published"))
    assert "1 registered entry of this team left the board after publication" in page


def test_deleting_a_team_erases_its_words_but_not_its_count(benchmark):
    own, owner = make_team("Wagtail Labs")
    client = client_for(owner)
    said = register(client).json()
    teams.delete_team(own, owner)
    assert teams.create_team("Wagtail Labs", owner) == own
    again = client.get(f"/api/v1/registrations/{said['id']}/").json()
    assert [line["kind"] for line in again["receipt"]["lines"]] == ["registered", "abandoned"]
    assert (again["status"], again["expectation"], again["salt"]) == ("abandoned", "", "")
    assert "Erased when the team was deleted" in words_of(client.get(said["url"]))


def test_staff_learn_nothing_until_the_reveal_and_then_can_redact(benchmark, team, tmp_path):
    maintainer = make_user(role="maintainer")
    host, events = client_for(maintainer), AuditEvent.objects.count()
    said = register(team, above=10).json()
    assert (AuditEvent.objects.count(), Notice.objects.count()) == (events, 0)
    books = {name: text + b"\nBy Quillwort." for name, text in three_books().items()}
    upload(team, books, system_name="Renamed", registration=said["id"])
    drain()
    entry = Entry.objects.get()
    redact = f"/submissions/{entry.pk}/redact-registration/"
    review = host.get(f"/submissions/{entry.pk}/").url
    pages = [review, f"/api/v1/submissions/{entry.pk}/", f"/b/pottery/books/{said['labels'][0]}/"]
    pages += [
        reverse("audit", args=["pottery"]),
        "/b/pottery/register/",
        "/notices/",
        "/b/pottery/ledger/",
    ]
    answers = [read(host.get(url)) for url in pages]
    assert {each.status for each in answers} == {200}
    assert leaks(answers, [*SAID.values(), "Wagtail"]) == []
    exported = read(host.get("/b/pottery/export.zip"))
    assert '"registered"' in exported.text
    assert leaks([answers[-1], exported], [*SAID.values(), *said["labels"], entry.reference]) == []
    assert host.get(pages[1]).json()["registration"] is None
    assert host.get(said["url"]).status_code == 404
    assert host.post(redact, {"reason": "Abuse."}).status_code == 403

    publishing.publish(entry, Viewer(maintainer))
    assert SAID["expectation"] in words_of(host.get(review))
    host.post(redact, {"reason": "It insults a person."})
    page, described = shown(entry)
    assert "Redacted by the maintainers. Figure Mean recall above 10% held" in page
    assert [described["registration"][key] for key in (*SAID, "salt")] == [""] * 4
    call_command("export_board", "pottery", tmp_path / "out")
    assert verify(tmp_path / "out").differences == []
    assert benchmark.ledger_lines.last().kind == "taken_down"
    assert Notice.objects.filter(body__contains="It insults a person.").count() == 1


def test_the_canary_in_the_text_is_flagged_and_withheld(db, team):
    make_benchmark(registration="offered", canary=CANARY)
    entry = judged(team, register(team, falsifier=f"See {CANARY}").json()["id"])
    assert publishing.obstacle(entry) == "An open flag blocks publication: canary."
    entry.flags.update(cleared_at=timezone.now())
    publishing.publish(entry, OPERATOR)
    page, described = shown(entry)
    assert "Withheld by the maintainers" in page
    assert CANARY not in page + json.dumps(described)
    for role, reads in (("maintainer", True), ("reviewer", False)):
        review = client_for(make_user(role=role)).get(f"/submissions/{entry.pk}/", follow=True)
        assert (f"See {CANARY}" in review.text) is reads


def test_self_reported_results_are_checked_on_the_measure_that_was_registered(db, team):
    board = make_task_board()
    settings = {"accepts_results": True, "registration": "required", "ranked_by": "mean_score"}
    configure(board, OPERATOR, settings | {"auto_publish": True})
    results = {"mine.csv": table(Mine=[60, 60, 60, 100])}
    assert upload(team, results, slug="chores").status_code == 400
    said = register(team, "chores", above=65).json()
    upload(team, results, slug="chores", registration=said["id"])
    configure(board, OPERATOR, {"ranked_by": "pass_rate"})
    page, _ = shown(Entry.objects.get(pk=said["id"]), "chores")
    assert "Mean score above 65% held, within the noise It is 70.0%" in page


def test_an_export_carries_it_verify_checks_it_and_an_import_keeps_it(
    transactional_db, benchmark, team, tmp_path
):
    rival = make_published(benchmark, team=Team.objects.get())
    said = [register(team, above=x, better_than=rival.slug).json() for x in (1, 10)]
    entry, receipts = published(team, said[1]["id"]), []
    for each in said:
        (tmp_path / "receipt.json").write_text(json.dumps(each["receipt"]))
        receipts.append(read_receipt(tmp_path / "receipt.json"))
    call_command("export_board", "pottery", tmp_path / "first")
    assert verify(tmp_path / "first", Evidence(receipts=receipts)).differences == []
    call_command("import_benchmark", tmp_path / "first", "--slug", "copy")
    assert Benchmark.objects.get(slug="copy").registration == "offered"
    (page, copied), described = shown(entry, "copy"), shown(entry)[1]
    assert "This site did not see the registration being made" in page
    for key in ("registration", "other_registrations"):
        assert copied[key] == described[key] is not None
    call_command("export_board", "copy", tmp_path / "second")
    assert verify(tmp_path / "second").differences == []

    call_command("check_data")
    delete_benchmark(benchmark, Viewer(make_user(team=entry.team, role="maintainer")))
    assert [each.benchmark.slug for each in Registration.objects.all()] == ["copy"]

    path = tmp_path / "first/submissions" / entry.slug / "provenance.json"
    provenance = json.loads(path.read_text())
    assert provenance["registration"] == described["registration"]
    provenance["registration"]["expectation"] = "Something else."
    provenance["registration"]["checks"][1]["held"] = True
    path.write_text(json.dumps(provenance))
    found = "\n".join(map(str, verify(tmp_path / "first").differences))
    assert "This is not the text that was registered" in found
    assert "better_than, held: The file says true, but the votes give false" in found
