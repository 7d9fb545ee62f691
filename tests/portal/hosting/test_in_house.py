"""The in-house preset: its documents, its releases, its links, and making it public."""

import io
import re
import zipfile
from datetime import timedelta

import pytest
from django.contrib.messages import get_messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from judging import claimsets
from judging.core.errors import InputError
from judging.models import Attempt, Benchmark, Job
from leaderboard.access import OPERATOR, Viewer
from leaderboard.checks.run import clear_flag
from leaderboard.models import Role
from portal.accounts import lockout, own_account
from portal.accounts.models import Invitation
from portal.hosting import claim_edits, deletion, roles, tasks
from portal.hosting.benchmark_settings import configure
from portal.hosting.in_house import documents
from portal.hosting.in_house.documents import documents_of
from tests.support.documents import notion_export, paragraph, run, word_book, word_file
from tests.support.factories import FACTS, book_stating, client_for, drain, make_user
from tests.support.llm import make_llm_judge

pytestmark = pytest.mark.django_db
PAGE = "/b/kilns/documents/"


def start(client, name="Kilns", **more):
    url, fields = "/benchmarks/new/in-house/", {"name": name, **more}
    sheet = client.post(url, fields | {"pasted": "\n".join(FACTS.values())}).context["sheet"]
    done = client.post(url, fields | {"sheet_rows": sheet.carried, "sheet_seen": sheet.fingerprint})
    return Benchmark.objects.get(slug=done.url.split("/")[2])


def send(client, files=(), **fields):
    """Post to the documents page, do the work that it queues, and return what it said."""
    sent = [
        SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)
        for name, data in dict(files).items()
    ]
    response = client.post(PAGE, fields | {"files": sent})
    assert response.status_code == 302
    said = " ".join(map(str, get_messages(response.wsgi_request)))
    drain()
    assert client.get(PAGE).status_code == 200
    return said


@pytest.fixture
def lead():
    return make_user(role="maintainer")


@pytest.fixture
def client(lead):
    return client_for(lead)


@pytest.fixture
def kilns(client):
    return start(client)


def names(benchmark):
    return sorted(entry.system_name for entry in documents_of(benchmark) if entry.is_published)


def test_the_start_page_stores_nothing_until_the_facts_are_accepted(client):
    url = "/benchmarks/new/in-house/"
    wrong = {"name": "Kilns", "claim_files": SimpleUploadedFile("facts.docx", word_book("Hot."))}
    assert "Choose an Excel" in client.post(url, wrong).text
    assert client.post(url, {"name": "Kilns", "pasted": "Kilns are hot."}).status_code == 200
    assert not Benchmark.objects.exists()
    made = [start(client), start(client), start(client, "窯")]
    assert len({benchmark.slug for benchmark in made}) == 3
    assert [len(claimsets.current(benchmark).claims) for benchmark in made] == [6, 6, 6]
    assert Client().get("/b/kilns/report/").status_code == 404
    assert client.get("/b/kilns/submit/").url == PAGE


@pytest.mark.django_db(transaction=True)  # check_data opens its own
def test_documents_are_added_renamed_replaced_and_removed(kilns, client, lead):
    alder = book_stating("K-1", "K-2")
    files = {"Alder_Data.docx": word_book(alder), "README.md": book_stating("K-3")}
    said = send(client, files | {"Scan.pdf": b"%PDF-1.7", "Wiki.zip": notion_export()})
    assert re.search("Not added: Scan.pdf.*PDF.*Added Alder Data, README, Wiki", said)
    assert names(kilns) == ["Alder Data", "README", "Wiki"]
    assert "already here" in send(client, {"Again.docx": word_book(alder)})
    pages = {f"{title} {'a' * 32}.md": f"# {title}" for title in ("Kilns", "Glazes")}
    assert "pages of one export" in send(client, pages)
    old, other, _ = documents_of(kilns).order_by("system_name")

    assert "Another document" in send(client, action="rename", document=other.pk, name="wiki")
    send(client, action="rename", document=other.pk, name="Birch")
    other.refresh_from_db()
    assert other.slug.startswith("birch-")

    assert "PDF" in send(client, {"a.pdf": b"%PDF-1.7"}, action="replace", document=old.pk)
    send(client, {"v2.md": alder + book_stating("K-4")[:110]}, action="replace", document=old.pk)
    new = documents_of(kilns).get(system_name="Alder Data")
    assert new != old
    assert not new.flags.filter(kind="duplicate")
    assert not any(file.is_stored for file in (*old.books, *old.attachments.all()))

    member = client_for(make_user(role="member", benchmark=kilns))
    assert member.post(PAGE, {"action": "remove", "document": other.pk}).status_code == 403
    assert "Added One" in send(member, {"One.md": "Kilns.", "Two.md": "Glazes."}, pages="on")
    send(member, action="remove", document=documents_of(kilns).get(system_name="One").pk)
    send(client, action="remove", document=other.pk)
    assert "has been removed" in send(client, action="remove", document=other.pk)
    assert names(kilns) == ["Alder Data", "Wiki"]
    assert other.books[0].text == ""
    assert "Birch" not in client.get("/b/kilns/report/").text
    for path in (f"/submissions/{new.pk}/", f"/submissions/{old.pk}/", "/b/kilns/review/"):
        assert client.get(path, follow=True).status_code == 200
    call_command("check_data")
    deletion.delete_benchmark(kilns, Viewer(lead))
    assert not Benchmark.objects.exists()


def test_a_flag_holds_nothing_until_the_benchmark_is_opened(kilns, client):
    send(client, {"Copy.md": "\n\n".join(FACTS.values()), "Secret.md": book_stating("K-1")})
    copy, secret = documents_of(kilns).order_by("system_name")
    assert copy.is_published
    for path in (PAGE, "/b/kilns/report/"):
        assert re.search("credit a wrong number.*/manage/", client.get(path).text)
    assert "repeats your facts word for word" in client.get(PAGE).text
    assert ">flagged<" in client.get("/b/kilns/report/").text
    member = client_for(make_user(role="member", benchmark=kilns))
    assert "word for word" not in member.get(PAGE).text
    assert "flagged" not in member.get("/b/kilns/report/").text
    send(client, action="rename", document=secret.pk, name="Vendor B")
    send(client, {"Gone.md": book_stating("K-2")})
    send(client, action="remove", document=documents_of(kilns).get(system_name="Gone").pk)

    with pytest.raises(InputError, match="off a public board: Copy"):
        configure(kilns, OPERATOR, {"visibility": "public"})
    clear_flag(copy.flags.get(kind="gold_wording"), OPERATOR, "We wrote it.")
    form = client.get("/b/kilns/manage/").context["form"]
    fields = {each.name: each.value() for each in form if each.value() not in (None, False)}
    fields |= {"visibility": "public", "reveal": "on", "in_house_shown": "1"}
    assert client.post("/b/kilns/manage/", fields | {"quota_submissions": 0}).status_code == 302
    kilns.refresh_from_db()
    assert (kilns.has_teams, kilns.flags_hold, kilns.auto_release) == (True, True, False)
    assert (kilns.auto_publish, kilns.quota_submissions) == (False, 5)
    with pytest.raises(InputError, match="Only a private benchmark"):
        configure(kilns, OPERATOR, {"has_teams": False})
    assert client_for(make_user()).post(PAGE).url == "/b/kilns/submit/"
    secret.refresh_from_db()
    page = Client().get(f"/b/kilns/entries/{secret.slug}/").text
    export = zipfile.ZipFile(io.BytesIO(Client().get("/b/kilns/export.zip").getvalue()))
    public = page + "".join(export.read(name).decode() for name in export.namelist())
    assert "Vendor B" in page
    assert not re.search("Secret|Gone", public)


def test_a_changed_fact_is_judged_and_released_by_itself(kilns, client):
    send(client, {"Alder.md": book_stating("K-1", "K-2", "K-3")})
    code = next(c.code for c in claimsets.current(kilns).claims if c.text == FACTS["K-6"])
    claim_edits.retire_claim(kilns, OPERATOR, code)
    for _ in range(2):
        tasks.sweep()
        drain()
    assert claimsets.current(kilns).erratum == f"Retired: `{code}`."
    assert "found 3 of the 5 facts" in client.get("/b/kilns/report/").text


def test_paid_judging_waits_for_its_estimate(client, provider):
    kilns = start(client, first_judge=make_llm_judge(provider).pk)
    send(client, {"Alder.md": book_stating("K-1")})
    claim_edits.retire_claim(kilns, OPERATOR, claimsets.current(kilns).claims[0].code)
    tasks.sweep()  # nothing is paid for yet, so the change is released
    page = client.get(PAGE)
    assert "Estimated for" in page.text
    assert names(kilns) == []
    [job] = page.context["waiting"]
    send(client, action="approve", job=job.pk)
    assert names(kilns) == ["Alder"]
    assert "wrong number" not in client.get(PAGE).text
    assert "a language model" in client.get("/b/kilns/report/").text

    claim_edits.retire_claim(kilns, OPERATOR, claimsets.current(kilns).claims[0].code)
    tasks.sweep()
    assert claimsets.current(kilns).version == 2
    assert list(Job.objects.filter(judge=job.judge).exclude(approved_at=None)) == [job]


def test_a_document_is_readable_before_it_is_judged_and_the_report_says_why_it_waits(
    client, provider
):
    kilns = start(client, first_judge=make_llm_judge(provider).pk)
    member, other = (client_for(make_user(role="member", benchmark=kilns)) for _ in range(2))
    hidden = f"<w:p>{run('A private aside', '<w:vanish/>')}</w:p>"
    send(member, {"Alder.docx": word_file(paragraph("Kilns are hot.") + hidden)})
    [entry] = documents_of(kilns)
    text = f"/b/kilns/books/{entry.books[0].label}/"
    for reader in (member, client):
        assert re.search(f"(?s){text}.*A private aside", reader.get(PAGE).text)
        assert re.search(f'(?s)"{PAGE}">Alder.*Kilns are hot', reader.get(text).text)
    assert other.get(text).status_code == 404
    assert "Alder" not in other.get(PAGE).text
    report = other.get("/b/kilns/report/").text
    assert "The documents wait for a maintainer" in report
    assert "data-busy" not in report

    send(client, action="approve", job=client.get(PAGE).context["waiting"][0].pk)
    send(member, {"Birch.md": book_stating("K-1")})
    report = other.get("/b/kilns/report/").text
    assert re.search("1 more is not in this report.*a maintainer must act first", report)
    send(member, action="remove", document=entry.pk)
    entry.refresh_from_db()
    assert entry.warnings == []


def test_a_member_cannot_spend_or_store_without_limit(client, provider, monkeypatch):
    kilns = start(client, first_judge=make_llm_judge(provider).pk)
    Benchmark.objects.update(needs_approval=False, team_cap_usd="0.01", team_cap_tokens=1)
    member = client_for(make_user(role="member", benchmark=kilns))
    send(member, {"Alder.md": book_stating("K-1")})
    Attempt.objects.update(cost_usd=1)
    [entry] = documents_of(kilns)
    monkeypatch.setattr(documents, "MOST_BY_A_TEAM", 1)
    assert "now called" in send(member, action="rename", document=entry.pk, name="A")
    assert "Ask a maintainer" in send(member, action="rename", document=entry.pk, name="B")
    send(member, action="remove", document=entry.pk)
    birch = {"Birch.md": book_stating("K-2")}
    assert "spending cap" in send(member, birch)
    monkeypatch.setattr(documents, "MOST_BY_A_MEMBER", 1)
    assert "in 30 days" in send(member, birch)
    assert "Added Birch" in send(client, birch)


def test_a_full_store_still_takes_a_replacement(kilns, client, settings, monkeypatch):
    settings.CLAIMBOARD_TEAM_STORAGE_MB = 1
    monkeypatch.setattr(documents, "MEGABYTE", 30)
    send(client, {"Alder.md": "The kilns are very hot."})
    newer = {"Newer.md": "The kilns are very cold."}
    assert "Remove one first" in send(client, newer)
    assert "Replaced" in send(
        client, newer, action="replace", document=documents_of(kilns).get().pk
    )


def link_from(client, level=Role.Level.MEMBER):
    return client.post("/b/kilns/manage/invitations/", {"level": level}).context["link"]


def test_a_link_admits_one_person_where_sign_up_is_closed(kilns, client, settings):
    settings.CLAIMBOARD_SIGNUP_OPEN = False
    link, guest = link_from(client), Client()
    client.post(link)  # trying one's own link neither uses it nor lowers a role
    assert "Sign-up is closed" in guest.get("/accounts/signup/").text
    assert "Join Kilns" in guest.get(link).text
    guest.post("/accounts/signup/", {"email": "guest@example.org", "password1": "walnut-comet-7"})
    assert guest.post(link).url == "/b/kilns/report/"
    assert [role.level for role in kilns.roles.all()] == [Role.Level.MEMBER]
    assert Client().get(link).status_code == 404


def test_a_link_ends_with_its_time_its_maker_or_its_benchmark(kilns, client, lead):
    maker = make_user(role="maintainer", benchmark=kilns)
    endings = [
        lambda: Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        lambda: client.post(f"/b/kilns/manage/invitations/{Invitation.objects.get().pk}/revoke/"),
        lambda: lockout.revoke_secrets(maker),
        lambda: roles.grant(kilns, OPERATOR, [maker.email], Role.Level.REVIEWER),
        lambda: own_account.close(maker),
    ]
    for end in endings:
        roles.grant(kilns, OPERATOR, [maker.email], Role.Level.MAINTAINER)
        Invitation.objects.all().delete()
        link = link_from(client_for(maker))
        assert Client().get(link).status_code == 200
        end()
        assert Client().get(link).status_code == 404
        if end is not endings[-1]:
            roles.grant(kilns, OPERATOR, [maker.email], Role.Level.MAINTAINER)
            assert Client().get(link).status_code == 404
    link = link_from(client)
    deletion.delete_benchmark(kilns, Viewer(lead))
    assert Client().get(link).status_code == 404
