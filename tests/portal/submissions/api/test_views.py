import hashlib
import unicodedata
from uuid import uuid4

import pytest
from django.test import Client

from judging import storage
from judging.core.digests import mint_label
from judging.core.formats.text import MEGABYTE
from judging.models import Book, Job
from leaderboard.access import OPERATOR
from leaderboard.display.name_mask import mask_for
from leaderboard.models import Entry, Team
from leaderboard.workflow import publish
from portal.accounts import teams
from portal.accounts.models import User
from tests.support.factories import FACTS, book_stating, client_for, drain, make_user
from tests.support.packing import tarred, zipped
from tests.support.uploading import post_files, three_books, upload

TEXTS = [book_stating(*list(FACTS)[:n]) + "\nThe café. Überall.\n" * 30 for n in (4, 3, 2)]
BOOKS = {f"book_r{run}.md": text.encode() for run, text in enumerate(TEXTS, 1)}
CLEAN = BOOKS | {"metadata.yaml": b"system_name: Heron\nversion: 1.10\neffort: off\n"}


def fetch(client, made, route=""):
    return client.get(f"/api/v1/submissions/{made['id']}/{route}")


def act(client, made, action, **data):
    return client.post(f"/api/v1/submissions/{made['id']}/{action}/", data)


@pytest.fixture
def maintainer(benchmark):
    return client_for(make_user(role="maintainer", benchmark=benchmark))


def test_three_books_and_a_name_are_stored_judged_and_published(benchmark, owner, maintainer):
    response = upload(owner, BOOKS, system_name="Heron")
    made = response.json()
    assert (response.status_code, made["status"], made["score"]) == (201, "judging", None)
    assert (made["warnings"], made["progress"]["done"], made["progress"]["total"]) == ([], 0, 18)
    entry = Entry.objects.get(pk=made["id"])
    for run, (shown, data) in enumerate(zip(made["books"], BOOKS.values(), strict=True), 1):
        label, sha256 = mint_label(entry.nonce, made["id"], run), hashlib.sha256(data).hexdigest()
        assert shown == {"run": run, "label": label, "sha256": sha256, "verdicts": {}}
        assert storage.read(Book.objects.get(label=label)) == data

    drain()
    judged = owner.get(response["Location"]).json()
    assert (judged["status"], judged["progress"], judged["judge"]) == ("judged", None, "offline")
    assert (judged["score"]["mean_recall"], judged["score"]["system_name"]) == (50.0, "Heron")
    assert list(judged["books"][2]["verdicts"].values()) == ["correct"] * 2 + ["missing"] * 4
    assert "flags" not in judged
    assert act(maintainer, made, "publish").json()["status"] == "published"


def resaved(encode):
    return CLEAN | {name: encode(text) for name, text in zip(BOOKS, TEXTS, strict=True)}


FORMS = {
    "bom": resaved(lambda text: text.encode("utf-8-sig")),
    "utf-16": resaved(lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "windows-1252": resaved(lambda text: text.encode("cp1252")),
    "cr": resaved(lambda text: text.replace("\n", "\r").encode()),
    "decomposed": resaved(lambda text: unicodedata.normalize("NFD", text).encode()),
    "other names": {
        "book (3).markdown": BOOKS["book_r3.md"],
        "metadata.yml": b"# ours\nsystem: Heron\nversion: 1.10\neffort: off\nmodel:\n",
        "run 2.txt": BOOKS["book_r2.md"],
        "Book_R1.MD": BOOKS["book_r1.md"],
    },
    "a folder for each run": {f"mine/run{n}/book.md": BOOKS[f"book_r{n}.md"] for n in (3, 1, 2)}
    | {"mine/metadata.yaml": CLEAN["metadata.yaml"]},
    "absolute names": {f"/home/me/../runs/{name}": data for name, data in CLEAN.items()},
    "zip": {"e.zip": zipped({f"e\\{name}": data for name, data in CLEAN.items()})},
    "tar.gz": {"e.tar.gz": tarred(CLEAN | {"README.md": b"Hello", "._book_r1.md": b"\0"})},
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them_give_the_same_submission(benchmark, owner, form):
    made = upload(owner, FORMS[form]).json()
    entry = Entry.objects.get(pk=made["id"])
    assert [book.text for book in entry.books] == TEXTS
    assert (entry.system_name, entry.version, entry.effort) == ("Heron", "1.10", "off")
    warned = [warning.partition(" is not valid UTF-8")[0] for warning in made["warnings"]]
    assert warned == (list(BOOKS) if form == "windows-1252" else [])


REFUSED = {
    "two books": ({"book_r1.md": b"One", "book_r2.md": b"Two"}, "3 books are needed"),
    "none": ({}, "No files were sent"),
    "empty": (CLEAN | {"book_r2.md": b""}, "book_r2.md: This book is empty"),
    "twice": (CLEAN | {"book_r2.md": BOOKS["book_r1.md"]}, "book_r2.md: This is the same book"),
    "pdf": (CLEAN | {"book_r2.md": b"%PDF-1.7"}, "book_r2.md: This is a PDF"),
    "word": (CLEAN | {"book_r2.md": zipped({"word/a": b""})}, "book_r2.md: This is a Word"),
    "lfs": (
        CLEAN | {"book_r2.md": b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n"},
        "book_r2.md: This is a Git LFS pointer",
    ),
    "page": (CLEAN | {"book_r2.md": b"<!DOCTYPE html><html>"}, "book_r2.md: This is a saved web"),
    "yaml": (CLEAN | {"metadata.yaml": b"a: 1\nb: c: d"}, "metadata.yaml, line 2"),
    "damaged": ({"e.zip": zipped(CLEAN)[:200]}, "e.zip: This archive is damaged"),
    "escaping": ({"e.zip": zipped(CLEAN | {"../x.md": b"x"})}, "leads outside the archive"),
    "large book": (CLEAN | {"book_r3.md": b"a " * MEGABYTE + b"!"}, "book_r3.md: This book is too"),
    "many files": (CLEAN | {f"logs/{n}": b"" for n in range(1200)}, "limit is 1,000"),
    "no name": (BOOKS, "system_name: The system needs a name"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_refusal_names_file_and_cause_and_leaves_nothing(benchmark, stored, kind):
    sent, message = REFUSED[kind]
    response = upload(client_for(make_user()), sent, team="Newcomers")
    assert response.status_code == 400
    assert message in response.json()["detail"]
    assert (Entry.objects.count(), Team.objects.count(), Job.objects.count()) == (0, 0, 0)
    assert stored() == []


def test_an_upload_over_the_limit_names_its_largest_file(benchmark, owner):
    response = upload(owner, CLEAN | {"logs/all.jsonl": bytes(51 * MEGABYTE)})
    assert response.json()["problems"][0]["file"] == "logs/all.jsonl"
    assert "limit of 50 MB" in response.json()["detail"]


def test_a_far_larger_upload_is_refused_unread(benchmark, owner):
    url = "/api/v1/benchmarks/pottery/submissions/"
    response = post_files(owner, url, CLEAN, {}, CONTENT_LENGTH=str(900 * MEGABYTE))
    assert "The upload is 900 MB" in response.json()["detail"]


@pytest.mark.parametrize(
    ("content_type", "message"),
    [("application/json", "multipart/form-data"), ("multipart/form-data", "was incomplete")],
)
def test_a_body_that_is_no_upload_is_refused(benchmark, owner, content_type, message):
    response = owner.generic("POST", "/api/v1/benchmarks/pottery/submissions/", "{}", content_type)
    assert (response.status_code, message in response.json()["detail"]) == (400, True)


def test_fields_replace_the_metadata_file_and_attachments_are_kept(benchmark, owner):
    sent = CLEAN | {
        "prompt.md": b"Be thorough.",
        "trajectories/r1.jsonl": b"{}",
        "judge_record.json": b'{"books": {}}',
    }
    figures = {"model_cost": ["$1.50", "2", "3"], "seconds": ["1h", "", "90"], "tokens": "5"}
    made = upload(
        owner, sent, system_name="Eg\0ret", version="", contact="a@b.org", **figures
    ).json()
    entry = Entry.objects.get()
    assert (entry.system_name, entry.version, entry.contact) == ("Egret", "1.10", "a@b.org")
    assert (entry.track, entry.has_prompt, entry.total_cost) == ("", True, 6.5)
    assert [(run.seconds, run.tokens) for run in entry.runs.all()] == [
        (3600, None),
        (None, None),
        (90, None),
    ]
    assert [(each.kind, each.name, storage.read(each)) for each in entry.attachments.all()] == [
        ("prompt", "prompt.md", b"Be thorough."),
        ("trajectory", "trajectories/r1.jsonl", b"{}"),
    ]
    ignored, left_out = made["warnings"]
    assert "judge_record.json" in ignored
    assert left_out.startswith("tokens was left out")


def test_a_check_shows_what_is_understood_and_keeps_nothing(benchmark, owner, stored):
    url = "/api/v1/benchmarks/pottery/submissions/check/"
    understood = post_files(owner, url, CLEAN, {"track": "custom"}).json()
    assert [(book["run"], book["file"]) for book in understood["books"]] == list(
        enumerate(BOOKS, 1)
    )
    assert understood["books"][0]["words"] == len(TEXTS[0].split())
    assert understood["metadata"] == {
        "system_name": "Heron",
        "version": "1.10",
        "effort": "off",
        "track": "custom",
    }
    assert (understood["obstacle"], Entry.objects.count(), stored()) == ("", 0, [])


def test_a_person_with_no_team_founds_one_on_the_way(benchmark):
    user = make_user()
    client = client_for(user)
    assert upload(client).json()["problems"][0]["place"] == "team"
    made = upload(client, team=" Night  Owls").json()
    assert teams.teams_of(user).get().name == "Night Owls"
    assert fetch(client, made).status_code == 200


def test_a_person_submits_only_for_a_team_of_their_own(benchmark, team):
    user = make_user(team="First")
    teams.create_team("Second", user)
    for name in ("", team.name):
        assert "First, Second" in upload(client_for(user), team=name).json()["detail"]
    assert "exists" in upload(client_for(make_user()), team=team.name).json()["detail"]
    upload(client_for(user), team="second")
    assert Entry.objects.get().team.name == "Second"


def test_a_retried_request_makes_one_submission(benchmark, owner):
    first = upload(owner, CLEAN).json()
    assert upload(owner, CLEAN).json()["id"] == first["id"]
    drain()
    assert upload(owner, dict(reversed(CLEAN.items()))).json()["id"] == first["id"]
    assert upload(client_for(make_user(team="Others")), CLEAN).json()["id"] != first["id"]
    act(owner, first, "withdraw")
    assert upload(owner, CLEAN).json()["id"] != first["id"]


def test_the_team_is_warned_of_its_names_and_staff_stay_blind(benchmark, owner, maintainer):
    books = three_books()
    named = {"zq_r2.md": books.pop("book_r2.md") + b"\nSaved under /tmp/zephyr-quill-9/out.\n"}
    made = upload(owner, books | named, system_name="Heron", model="Zephyr Quill 9").json()
    assert any("zq_r2.md mentions" in w and "Zephyr Quill 9" in w for w in made["warnings"])
    drain()
    blind = fetch(maintainer, made)
    assert [blind.json()["score"][k] for k in ("slug", "system_name", "version", "model")] == [
        None
    ] * 4
    assert blind.json()["warnings"] == []
    assert "names_itself" in [flag["kind"] for flag in blind.json()["flags"]]
    assert not any(name in blind.text.lower() for name in ("zephyr", "heron", "wagtail", "zq_r2"))
    assert "flags" not in fetch(client_for(make_user(role="reviewer")), made).json()
    assert act(maintainer, made, "publish").json()["score"]["model"] == "Zephyr Quill 9"


def test_blind_staff_do_not_read_why_a_team_withdrew(benchmark, owner, maintainer):
    made = upload(owner).json()
    assert act(owner, made, "withdraw", reason="Our Lisbon lab erred").json()["reason"]
    assert fetch(maintainer, made).json()["reason"] == ""


def test_only_a_team_that_a_maintainer_founded_is_marked(benchmark, owner, team):
    upload(client_for(make_user(team="Keepers", role="maintainer", benchmark=benchmark)))
    make_user(team=team, role="maintainer", benchmark=benchmark)
    upload(owner)
    upload(client_for(make_user(team="Others", role="reviewer")))
    assert [e.by_maintainers for e in Entry.objects.order_by("created_at")] == [True, False, False]


def test_each_action_is_for_its_own_role(benchmark, owner, team, maintainer):
    made = upload(owner, keep_private="true").json()
    drain()
    teammate, outsider = client_for(make_user(team=team)), client_for(make_user(team="Others"))
    for action in ("approve", "publish", "reject", "withdraw", "request-publication"):
        assert act(Client(), made, action).status_code == 401
        assert act(outsider, made, action).status_code == 404
        wrong = maintainer if action in ("withdraw", "request-publication") else owner
        assert act(wrong, made, action).status_code == 403
    assert fetch(outsider, made).status_code == 404
    assert fetch(maintainer, made, "scorecard/").status_code == 403
    assert "private" in act(maintainer, made, "publish").json()["detail"]
    assert act(teammate, made, "request-publication").json()["keep_private"] is False
    assert act(maintainer, made, "publish").json()["status"] == "published"
    assert act(teammate, made, "withdraw").status_code == 403
    withdrawn = act(owner, made, "withdraw", reason="Wrong build").json()
    assert (withdrawn["status"], withdrawn["reason"]) == ("withdrawn", "Wrong build")
    assert act(maintainer, made, "reject").status_code == 409


def test_a_team_lists_only_its_own_submissions(benchmark, owner):
    made = upload(owner).json()
    upload(client_for(make_user(team="Others")))
    listed = owner.get("/api/v1/benchmarks/pottery/submissions/").json()
    assert [(s["id"], s["team"]) for s in listed["submissions"]] == [(made["id"], "Wagtail Labs")]
    assert [(quota["used"], quota["limit"]) for quota in listed["quotas"]] == [(1, 5)]


def test_a_board_of_tasks_says_first_that_it_takes_no_books(benchmark, owner):
    benchmark.kind, benchmark.run_count = "tasks", 2
    benchmark.save()
    assert "graded elsewhere" in upload(owner).json()["detail"]


def test_a_hidden_submission_reads_like_an_absent_one(benchmark, owner):
    hidden, outsider = upload(owner).json()["id"], client_for(make_user())
    for each in (hidden, uuid4()):
        detail = f'No submission "{each}" was found, or you don\'t have access to it.'
        assert outsider.get(f"/api/v1/submissions/{each}/").json() == {"detail": detail}


def test_a_total_cost_has_no_rounding_noise(benchmark, owner):
    upload(owner, model_cost=[0.1, 0.2, 0])
    assert Entry.objects.get().total_cost == 0.3


def test_the_addresses_of_the_upload_stay_masked_until_the_reveal(benchmark, owner, team):
    mate = make_user(team=team)
    User.objects.filter(pk=mate.pk).update(email="quokka@wombat.example")
    entry = Entry.objects.get(pk=upload(owner).json()["id"])
    mate.memberships.all().delete()
    User.objects.filter(pk=mate.pk).update(email="new@example.org")
    assert "quokka" not in mask_for(entry).apply("Ask quokka@wombat.example about it.")
    publish.unseal(entry, OPERATOR, "To check the name.")
    assert Entry.objects.get().team_emails == []
