"""Whoever gives a file that is not Unicode is told how it was read, once."""

import html
import json
import shutil

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from portal.ops.demo import FOLDER as DEMO
from tests.support.factories import FACTS, client_for, make_entry, make_published, make_user
from tests.support.hosting import Desk
from tests.support.uploading import post_files, three_books, upload

LEGACY = "Un café au lait".encode("cp1252")
TOLD = (
    " is not valid UTF-8. It was read as Windows-1252, which gives 'café'. "
    "If that is wrong, save the file as UTF-8."
)


def legacy_upload():
    files = three_books() | {"metadata.yaml": b"system_name: " + LEGACY, "prompt.md": LEGACY}
    files["book_r2.md"] += LEGACY
    return files


def times_told(response, name):
    return html.unescape(response.text).count(name + TOLD)


def test_the_api_warns_of_books_metadata_and_prompts(benchmark):
    made = upload(client_for(make_user()), legacy_upload(), team="Herons").json()
    told = [warning for warning in made["warnings"] if "UTF-8" in warning]
    assert told == [name + TOLD for name in ("metadata.yaml", "book_r2.md", "prompt.md")]


def test_the_submit_page_warns_once(benchmark):
    client = client_for(make_user())
    sent = post_files(client, reverse("submit", args=["pottery"]), legacy_upload(), {})
    page = client.get(sent.url)
    assert [times_told(page, name) for name in ("metadata.yaml", "book_r2.md", "prompt.md")] == [
        1
    ] * 3


def test_a_claim_upload_warns_on_the_next_page_only(db):
    desk = Desk.of_new_benchmark()
    desk.upload({"a.yaml": b"- id: A-1\n  text: " + LEGACY + b"\n  must_include: [milk]\n"})
    assert [times_told(desk.get("manage_claims"), "a.yaml") for _ in range(2)] == [1, 0]


def test_a_label_import_warns(benchmark):
    entry, desk = make_published(benchmark), Desk(benchmark)
    table = f"entry,book,claim_id,human_verdict,note\n{entry.slug},book_r1,K-1,correct,".encode()
    file = SimpleUploadedFile("labels.csv", table + LEGACY)
    page = desk.client.post(reverse("import_labels", args=["pottery"]), {"file": file}, follow=True)
    assert (page.status_code, times_told(page, "labels.csv")) == (200, 1)


def test_an_attached_judge_record_warns(benchmark):
    entry, desk = make_entry(benchmark), Desk(benchmark)
    votes = {"1": {"verdicts": dict.fromkeys(FACTS, "correct")}}
    record = {"judge_model": "Un café au lait", "books": {b.label: votes for b in entry.books}}
    file = SimpleUploadedFile("r.json", json.dumps(record, ensure_ascii=False).encode("cp1252"))
    url = reverse("own_harness", args=["pottery", entry.pk])
    assert times_told(desk.client.post(url, {"record": file}, follow=True), "r.json") == 1


def test_commands_warn_on_standard_error(site):
    (site.folder / "r.csv").write_bytes(b"entry,item,result\n" + LEGACY + b",t1,pass\n")
    done = site.run("import_results", "r.csv", "--slug", "tasks")
    assert (done.stderr.count("r.csv" + TOLD), TOLD in done.stdout) == (1, False)

    shutil.copytree(DEMO / "claims", site.folder / "checkout/claims")
    entry = site.folder / "checkout/submissions/heron"
    entry.mkdir(parents=True)
    for name, data in legacy_upload().items():
        (entry / name).write_bytes(data)
    assert site.run("verify", "checkout", check=False).stderr.count(TOLD) == 3
