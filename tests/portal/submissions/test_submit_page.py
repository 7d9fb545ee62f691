import io
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from judging.models import Job
from leaderboard.importing import import_benchmark
from leaderboard.models import Entry
from portal.accounts import teams
from portal.ops import demo
from portal.submissions import tasks
from portal.submissions.models import Draft
from portal.submissions.upload import pending
from tests.support.factories import client_for, drain, make_benchmark, make_user
from tests.support.packing import zipped
from tests.support.uploading import post_files, three_books, upload

URL = "/b/pottery/submit/"
METADATA = b"system_name: Heron\nversion: 1.10\nmodel: Big\ntokens: [1234567, 2, 3]\nodd: 1\n"


def send(client, files=None, *, url=URL, **fields):
    return post_files(client, url, files or {}, fields)


def checked(client, files=None, **fields):
    """The second step's page, and its form as a browser would post it."""
    files = three_books() | {"metadata.yaml": METADATA} if files is None else files
    page = client.get(send(client, files, **fields).url)
    return page, page.context["form"].initial | {"draft": page.context["draft"].pk}


def test_what_was_understood_is_shown_before_anything_is_queued(benchmark, owner):
    page, form = checked(owner)
    assert [book["file"] for book in page.context["draft"].understood["books"]] == [*three_books()]
    assert (form["system_name"], form["version"], form["tokens_1"]) == ("Heron", "1.10", "1234567")
    assert "not known, so they are kept private: odd" in page.text
    assert "What publication shows" in page.text
    assert (Entry.objects.count(), Job.objects.count()) == (0, 0)
    assert page.context["quotas"][0].used == 0


def test_the_form_as_submitted_is_what_is_kept(benchmark, owner, stored):
    _, form = checked(owner)
    typed = {"track": "custom", "model": "", "model_cost_2": "$4", "keep_private": "on"}
    response = send(owner, **form | typed, action="submit")
    entry = Entry.objects.get()
    assert response.url == f"/submissions/{entry.pk}/"
    assert (entry.system_name, entry.model, entry.track) == ("Heron", "", "custom")
    assert (entry.keep_private, entry.total_cost, entry.runs.first().tokens) == (True, 4, 1234567)
    assert (Draft.objects.count(), len(stored())) == (0, 3)
    receipt = owner.get(response.url).text
    assert all(book.label in receipt and book.sha256 in receipt for book in entry.books)


def test_a_second_click_or_the_back_button_finds_the_same_submission(benchmark, owner):
    _, form = checked(owner)
    first = send(owner, **form | {"track": "custom"}, action="submit").url
    drain()
    assert send(owner, **form | {"track": "frozen-brief"}, action="submit").url == first
    assert owner.get(f"{URL}?draft={form['draft']}").url == first
    assert Entry.objects.count() == 1


def test_a_refused_field_keeps_the_files_and_the_rest(benchmark, owner):
    _, form = checked(owner)
    page = send(owner, **form | {"notes": "<b>Slow</b>", "seconds_3": "soon"}, action="submit")
    assert (page.status_code, set(page.context["form"].errors)) == (400, {"track", "seconds_3"})
    assert "&lt;b&gt;Slow&lt;/b&gt;" in page.text
    assert "book_r2.md" in page.text


def test_refused_files_keep_what_was_typed_and_make_no_second_draft(benchmark, owner, stored):
    _, form = checked(owner)
    page = send(owner, three_books() | {"book_r2.md": b"%PDF-"}, **form | {"effort": "ti\0reless"})
    assert page.status_code == 400
    assert "<strong>book_r2.md:</strong> This is a PDF" in page.text
    assert 'value="tireless"' in page.text
    assert (page.context["draft"].pk, len(stored())) == (form["draft"], 1)


def test_other_files_fill_the_form_again_but_not_over_typing(benchmark, owner, stored):
    _, form = checked(owner)
    other = three_books() | {"metadata.yaml": b"system_name: Egret\nversion: 2\n"}
    _, form = checked(owner, other, **form | {"version": "typed"}, action="submit")
    assert (form["system_name"], form["version"], form["model"]) == ("Egret", "typed", "")
    assert (Entry.objects.count(), len(stored())) == (0, 1)


def test_a_prompt_and_metadata_can_be_added_to_the_books(benchmark, owner):
    _, form = checked(owner, {"entry.zip": zipped(three_books())})
    page, form = checked(owner, {"prompt.md": b"Be thorough.", "metadata.yaml": METADATA}, **form)
    understood = page.context["draft"].understood
    assert (len(understood["books"]), understood["prompts"]) == (3, ["prompt.md"])
    assert form["system_name"] == "Heron"


def test_checking_again_warns_of_a_name_that_was_just_typed(benchmark, owner):
    books = three_books()
    books["book_r3.md"] += b"\nWritten with zephyr-quill.\n"
    page, form = checked(owner, books)
    assert "mentions a name" not in page.text
    page, _ = checked(owner, {}, **form | {"model": "Zephyr Quill"}, action="check")
    assert "book_r3.md mentions a name" in page.text


def test_a_full_quota_is_explained_and_keeps_the_draft(benchmark, owner):
    _, form = checked(owner)
    upload(owner)
    page = send(owner, **form | {"track": "custom"}, action="submit")
    assert (page.status_code, "one at a time" in page.text) == (429, True)
    drain()
    assert send(owner, **form | {"track": "custom"}, action="submit").status_code == 302


def test_a_person_with_no_team_names_one_on_the_page(benchmark, team):
    user = make_user()
    client = client_for(user)
    form = checked(client)[1] | {"track": "custom", "action": "submit"}
    assert "team" in send(client, **form).context["form"].errors
    assert "exists" in send(client, **form, team=team.name).text
    assert send(client, **form, team="Night Owls").status_code == 302
    assert Entry.objects.get().team == teams.teams_of(user).get()


def test_a_draft_is_its_makers_alone(benchmark, owner, team):
    _, form = checked(owner)
    for other in (make_user(team=team), make_user(team="Others")):
        client = client_for(other)
        assert "Heron" not in client.get(f"{URL}?draft={form['draft']}").text
        assert "no longer available" in send(client, **form, action="submit").text
    assert Entry.objects.count() == 0


def test_drafts_are_few_and_expire(benchmark, owner, stored):
    for _ in range(5):
        _, form = checked(owner)
    assert len(stored()) == 3
    Draft.objects.update(created_at=timezone.now() - pending.KEPT_FOR - timedelta(minutes=1))
    tasks.sweep()
    assert (Draft.objects.count(), stored()) == (0, [])
    page = send(owner, **form, action="submit")
    assert ("no longer available" in page.text, 'value="Heron"' in page.text) == (True, True)


def test_the_page_needs_a_sign_in_and_its_csrf_token(benchmark, team_and_owner):
    assert send(Client(), three_books()).url.startswith("/accounts/login/")
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(team_and_owner[1])
    token = strict.get(URL).context["csrf_token"]
    assert send(strict, three_books()).status_code == 403
    assert send(strict, three_books(), csrfmiddlewaretoken=token).status_code == 302


def test_a_private_benchmark_takes_uploads_from_members_only(owner, team):
    benchmark = make_benchmark(visibility="private")
    assert (owner.get(URL).status_code, upload(owner).status_code) == (404, 404)
    member = client_for(make_user(team=team, role="member", benchmark=benchmark))
    made = upload(member).json()
    assert owner.get(f"/submissions/{made['id']}/").status_code == 404


@pytest.mark.django_db
def test_several_people_put_the_sample_books_on_the_demo_board():
    import_benchmark(demo.FOLDER, "demo", is_demo=True, auto_publish=True)
    for name in ("First", "Second"):
        client, url = client_for(make_user(team=name)), "/b/demo/submit/"
        page, form = checked(client, {}, url=url, action="sample")
        assert page.context["draft"].understood["warnings"] == []
        made = send(client, url=url, **form, action="submit").url
        drain()
        assert "See it on the board" in client.get(made).text


def test_only_the_demo_offers_sample_books(benchmark, owner):
    assert "sample books" not in owner.get(URL).text
    assert "No files were sent" in send(owner, action="sample").text


def roles(page):
    return {row["paths"][0]: row["role"] for row in page.context["draft"].understood["rows"]}


def change(client, page, files=None, *, field="files", **fields):
    """Send the page's form with these changes, as a browser would, and get the next page."""
    draft = page.context["draft"]
    shown = {f"role_{number}": role for number, role in enumerate(roles(page).values())}
    form = page.context["form"].initial | shown | {"draft": draft.pk}
    form |= {"listed": page.context["listed"]} | fields
    return post_files(client, page.context["url"], files or {}, form, field)


def changed(client, *arguments, **options):
    response = change(client, *arguments, **options)
    return client.get(response.url) if response.status_code == 302 else response


BOOKS = {"book_r1.md": "1", "book_r2.md": "2", "book_r3.md": "3"}


def test_a_refusal_keeps_the_good_files_and_one_can_be_replaced(benchmark, owner, stored):
    books = three_books()
    page = send(owner, books | {"book_r2.md": b"%PDF-", "metadata.yaml": METADATA})
    assert (page.status_code, roles(page)) == (400, BOOKS | {"metadata.yaml": "metadata"})
    assert "This is a PDF" in owner.get(page.context["url"]).text
    assert change(owner, page, track="custom", action="submit").status_code == 400
    page = changed(owner, page, {"broken.zip": b"PK\3\4", "prompt.md": b"Look."})
    assert ("broken.zip" in page.text, roles(page)["prompt.md"]) == (True, "prompt")
    page = changed(owner, page, {"fixed.txt": books["book_r2.md"]}, field="replace_1")
    assert (page.context["problems"], len(stored())) == ([], 1)
    change(owner, page, track="custom", action="submit")
    entry = Entry.objects.get()
    assert [run.file_name for run in entry.runs.all()] == ["book_r1.md", "fixed.txt", "book_r3.md"]
    assert (entry.system_name, entry.attachments.get().name) == ("Heron", "prompt.md")


def test_new_files_replace_only_their_own_kind(benchmark, owner):
    packed = {"entry.zip": zipped(three_books() | {"metadata.yaml": b"system_name: [Heron"})}
    page = changed(owner, send(owner, packed), {"metadata (1).yaml": METADATA})
    assert (page.context["problems"], "replace metadata.yaml" in page.text) == ([], True)
    page = changed(owner, page, {"system.txt": b"You are thorough."})
    page = changed(owner, page, {"trajectories.zip": zipped({"run1.txt": b"Steps."})})
    page = changed(owner, page, {f"run{n}.md": b for n, b in enumerate(three_books().values(), 1)})
    assert roles(page) == {f"run{n}.md": str(n) for n in (1, 2, 3)} | {
        "metadata (1).yaml": "metadata",
        "system.txt": "prompt",
        "trajectories.zip": "trajectory",
    }
    page = changed(owner, page, action="remove_3")
    assert "metadata" not in roles(page).values()
    assert page.context["form"].initial["system_name"] == "Heron"
    beside = upload(owner, packed | {"metadata.yaml": METADATA, "system.txt": b"Be brief."}).json()
    assert beside["metadata"]["system_name"] == "Heron"
    assert "instead of the one inside" in beside["warnings"][0]


def test_roles_can_be_chosen_and_an_old_tab_changes_nothing(benchmark, owner):
    files = dict(zip(("a.md", "b.md", "c.md"), three_books().values(), strict=True))
    old = send(owner, files | {"setup.txt": b"Be thorough."})
    assert (old.status_code, set(roles(old).values())) == (400, {""})
    page = changed(owner, old, role_3="prompt", system_name="Heron", track="custom")
    assert "Choose below" in page.text
    page = changed(owner, page, files_are="runs")
    assert roles(page) == {"a.md": "1", "b.md": "2", "c.md": "3", "setup.txt": "prompt"}
    for action in ("remove_0", "submit"):
        assert "were changed after this page" in change(owner, old, action=action).text
    page = changed(owner, page, role_0="3", action="submit")
    assert "a.md and c.md are both the book of run 3" in page.text
    page = changed(owner, page, role_2="1")
    assert Entry.objects.count() == 0
    change(owner, page, action="submit")
    assert [run.file_name for run in Entry.objects.get().runs.all()] == ["c.md", "b.md", "a.md"]


def test_books_come_one_by_one_and_many_files_share_a_row(benchmark, owner):
    first, *others = three_books().values()
    page = send(owner, {"book.md": first})
    for data in (first, *others):
        page = changed(owner, page, {"book.md": data})
    page = changed(owner, page, {f"trajectories/{n:03}.txt": b"A step." for n in range(900)})
    assert (page.context["problems"], len(roles(page))) == ([], 23)
    more = {f"trajectories/more{n}.txt": b"A step." for n in range(100)}
    assert "too many files" in changed(owner, page, more).text
    page = changed(owner, page, action="remove_22")
    assert len(page.context["draft"].listing) == 22
    assert "Continue with it" in owner.get(URL).text
    assert "Continue with it" not in changed(owner, page, action="discard").text


def test_a_pending_upload_from_before_the_list_still_opens(benchmark, owner, team):
    sent = [("entry.zip", io.BytesIO(zipped(three_books())))]
    draft = pending.keep(team.founder, benchmark, sent, values={"model": "Typed"})
    page = owner.get(f"{URL}?draft={draft.pk}", follow=True)
    assert (roles(page), page.context["form"].initial["model"]) == (BOOKS, "Typed")
