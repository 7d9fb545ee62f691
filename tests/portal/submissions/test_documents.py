import hashlib
import io
import json
import zipfile

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from judging import storage
from leaderboard.access import OPERATOR
from leaderboard.models import Entry
from leaderboard.workflow import publish
from portal.review.takedown import take_down
from tests.support.documents import notion_export, paragraph, run, word_book, word_file
from tests.support.factories import book_stating, client_for, drain, make_benchmark, make_user
from tests.support.uploading import post_files, upload

URL = "/b/pottery/submit/"


@pytest.fixture
def one_run(db):
    return make_benchmark(run_count=1)


def test_the_markdown_is_the_book_and_the_original_is_never_public(one_run, owner, stored):
    file = word_book(book_stating("K-1", "K-2", "K-3"))
    made = upload(owner, {"Heron.docx": file}, system_name="Heron").json()
    drain()
    entry = Entry.objects.get()
    book, url = entry.books[0], f"/submissions/{entry.pk}/originals/1/"
    assert storage.read(book) == book.text.encode()
    assert made["books"][0]["sha256"] == hashlib.sha256(book.text.encode()).hexdigest()
    assert owner.get(f"/api/v1/submissions/{entry.pk}/").json()["score"]["mean_recall"] == 50
    assert url in owner.get(made["url"]).text
    assert owner.get(url).getvalue() == file

    reviewer = client_for(make_user(role="reviewer", benchmark=one_run))
    assert reviewer.get(url).status_code == 403
    assert "Heron" not in reviewer.get(made["url"], follow=True).text
    Entry.objects.update(unsealed_at=timezone.now(), review_closed_at=timezone.now())
    assert url in reviewer.get(made["url"], follow=True).text
    assert reviewer.get(url).getvalue() == file

    entry.refresh_from_db()
    publish.publish(entry, OPERATOR)
    assert client_for(make_user()).get(url).status_code == 404
    export = zipfile.ZipFile(io.BytesIO(Client().get("/b/pottery/export.zip").getvalue()))
    exported = [export.read(name) for name in export.namelist()]
    assert (book.text.encode() in exported, file in exported) == (True, False)

    take_down(entry, book, OPERATOR, "It was sent by mistake.")
    assert (owner.get(url).status_code, entry.attachments.get().is_stored) == (404, False)
    assert file not in [path.read_bytes() for path in stored()]


def test_deleting_a_submission_erases_its_pages(one_run, owner, stored):
    files = {"b.md": b"Second.", "a.html": b"<p>First."}
    check = "/api/v1/benchmarks/pottery/submissions/check/"
    fields = {"system_name": "Heron", "files_are": "pages"}
    shown = post_files(owner, check, files, fields).json()["books"][0]
    assert (shown["sources"], shown["markdown"]) == (["a.html", "b.md"], "First.\n\nSecond.\n")
    assert "runs or pages" in upload(owner, files, **fields | {"files_are": "x"}).json()["detail"]
    made = upload(owner, files, **fields).json()
    kept = zipfile.ZipFile(io.BytesIO(owner.get(f"{made['url']}originals/1/").getvalue()))
    assert {name: kept.read(name) for name in kept.namelist()} == files
    owner.post(f"/api/v1/submissions/{made['id']}/withdraw/")
    owner.delete(f"/api/v1/submissions/{made['id']}/")
    assert stored() == []


def test_a_canary_in_hidden_text_is_flagged_without_a_passage(db, owner):
    make_benchmark(run_count=1, canary="canary-5f1c9a77e2")
    hidden = f"<w:p>{run('By The Author: canary-5f1c9a77e2', '<w:vanish/>')}</w:p>"
    upload(owner, {"a.docx": word_file(paragraph("Kilns are hot.") + hidden)}, system_name="Heron")
    drain()
    flag = Entry.objects.get().flags.get()
    assert (flag.detail, flag.passages) == ("Original 1 contains the canary.", [])


def test_the_page_previews_a_document_and_names_the_system(one_run, owner):
    files = {"Acme_Labs.docx": word_book("Kilns are <b>hot</b>.")}
    page = owner.get(url := post_files(owner, URL, files, {}).url)
    assert page.context["form"].initial["system_name"] == "Acme Labs"
    assert "Kilns are &lt;b&gt;hot" in page.text
    assert owner.get(f"{url}&markdown=1").text == "Kilns are <b>hot</b>.\n"
    assert owner.get(f"{url}&markdown=2").status_code == 404


def test_the_page_asks_before_it_takes_pages_for_runs(benchmark, owner):
    page = post_files(owner, URL, {"a.md": b"One", "b.md": b"Two", "c.md": b"Three"}, {})
    assert "Join them as pages" in page.text
    form = {"draft": page.context["draft"].pk, "system_name": "Heron", "track": "custom"}
    assert post_files(owner, URL, {}, form | {"action": "submit"}).status_code == 400
    post_files(owner, URL, {}, form | {"action": "submit", "files_are": "runs"})
    assert len(Entry.objects.get().books) == 3


def test_score_reads_documents_and_exports(benchmark, tmp_path, capsys):
    (word := tmp_path / "a.docx").write_bytes(word_book(book_stating("K-1", "K-2", "K-3")))
    (export := tmp_path / "e.zip").write_bytes(notion_export(*map(book_stating, ["K-1", "K-2"])))
    call_command("score", word, export, "--benchmark=pottery", "--json", "--files-are=pages")
    assert [book["recall"] for book in json.loads(capsys.readouterr().out)["books"]] == [33.3, 50]
