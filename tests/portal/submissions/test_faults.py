"""Uploads while the broker or the file store is away."""

from celery import Celery
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from judging import enqueue
from leaderboard.models import Entry
from portal.submissions import quotas
from tests.support.factories import drain
from tests.support.servers import free_port
from tests.support.uploading import post_files, three_books, upload


def test_an_upload_is_accepted_with_the_broker_down(
    benchmark, owner, monkeypatch, caplog, django_capture_on_commit_callbacks
):
    unreachable = Celery(broker=f"redis://127.0.0.1:{free_port()}", set_as_current=False)
    unreachable.conf.broker_transport_options = {"max_retries": 0}
    monkeypatch.setattr(enqueue, "current_app", unreachable)
    with django_capture_on_commit_callbacks(execute=True):
        made = upload(owner)
    assert (made.status_code, "The sweeper will" in caplog.text) == (201, True)
    assert "No worker is running" in made.json()["reason"]
    drain()
    assert owner.get(made["Location"]).json()["status"] == "judged"


def block(folder):
    """Put a file where the store needs a folder."""
    default_storage.save(folder, ContentFile(b""))


def test_a_store_that_fails_midway_leaves_nothing_and_counts_nothing(
    benchmark, owner, team, stored
):
    block("attachments")
    sent = three_books() | {"prompt.md": b"Be thorough."}
    refused = upload(owner, sent, system_name="Heron")
    assert refused.status_code == 503
    assert "nothing was stored or counted" in refused.json()["detail"]
    assert [path.name for path in stored()] == ["attachments"]
    assert (Entry.objects.count(), quotas.quota_of(team, benchmark).used) == (0, 0)
    default_storage.delete("attachments")
    assert upload(owner, sent, system_name="Heron").status_code == 201


def test_the_page_keeps_files_and_typing_through_a_store_fault(benchmark, owner, stored):
    draft = post_files(owner, "/b/pottery/submit/", three_books(), {}).url.split("=")[1]
    typed = {"draft": draft, "action": "submit", "system_name": "Heron", "track": "custom"}
    block("books")
    refused = owner.post("/b/pottery/submit/", typed)
    assert (refused.status_code, 'value="Heron"' in refused.text) == (503, True)
    default_storage.delete("books")
    assert owner.post("/b/pottery/submit/", typed).url == f"/submissions/{draft}/"
