"""Redacting reasons, and what a takedown points to."""

import io
import zipfile

from django.urls import reverse

from judging import storage
from judging.models import Ruling
from leaderboard import entries
from leaderboard.access import OPERATOR
from leaderboard.core.export_format import verify_command
from leaderboard.models import Score
from leaderboard.workflow import publish as publishing
from portal.review import reasons
from tests.portal.review.test_takedown import SECRET, tables_holding, take_down
from tests.support.factories import (
    book_stating,
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_user,
)
from tests.support.reviewing import ASIDE, cell_of, post_appeal, post_ruling


def redact(client, entry, text, **fields):
    [typed] = [each for each in reasons.typed_reasons(entry) if text in each.text]
    data = {"key": typed.keys[0], "reason": "A password."} | fields
    return client.post(reverse("review_reasons", args=[entry.pk]), data)


def page_of(client, entry, route="review_submission"):
    return client.get(reverse(route, args=[entry.pk])).text


def test_a_redacted_reason_is_gone_everywhere_and_the_ruling_stands(
    benchmark, entry, member, reviewer, maintainer, client, tmp_path
):
    post_appeal(member, entry, cell := cell_of(entry, "K-6"))
    post_ruling(reviewer, cell, "correct", f"It says {SECRET}.", appeal_seen=True)
    post_ruling(reviewer, cell_of(entry, "K-6", run=2), "correct", f"It says {SECRET}.")
    publishing.publish(entry, OPERATOR)
    public = reverse("cells", args=["pottery", entry.slug, "K-6"])

    def exported():
        archive = zipfile.ZipFile(io.BytesIO(client.get("/b/pottery/export.zip").getvalue()))
        return archive, "".join(archive.read(name).decode() for name in archive.namelist())

    assert SECRET in client.get(public).text and SECRET in exported()[1]
    scores = list(Score.objects.values())
    colleague = client_for(make_user(role="reviewer", benchmark=benchmark))
    assert redact(colleague, entry, SECRET).status_code == 403
    assert redact(maintainer, entry, SECRET, reason=" ").status_code == 400

    redact(maintainer, entry, SECRET, replacement="It is stated.")

    assert tables_holding(SECRET) == set()
    assert set(Ruling.objects.values_list("value", "reason")) == {
        ("correct", "[redacted] It is stated.")
    }
    assert list(Score.objects.values()) == scores
    assert "[redacted] It is stated." in client.get(public).text
    archive, text = exported()
    assert SECRET not in text and "[redacted] It is stated." in text
    archive.extractall(tmp_path / "export")
    assert verify_command.main([str(tmp_path / "export")]) == 0
    assert benchmark.events.get(action="reason.redacted").reason == "A password."
    for told in (member, reviewer):
        assert "was redacted" in told.get(reverse("notices")).text

    post_ruling(reviewer, cell, "missing", f"No, {SECRET} is something else.")
    assert "has a new ruling" in member.get(reverse("notices")).text
    assert redact(reviewer, entry, SECRET).status_code == 302
    take_down(maintainer, entry, entry.books[2], f"It holds {SECRET}.")
    maintainer.post(reverse("review_reject", args=[entry.pk]), {"reason": f"It holds {SECRET}."})
    assert tables_holding(SECRET) == {"AuditEvent", "Book", "Entry", "Notice"}
    redact(maintainer, entry, SECRET)
    assert tables_holding(SECRET) == set()


def test_a_takedown_points_to_quoting_reasons_and_to_copies_that_may_be_named(
    benchmark, entry, reviewer, maintainer
):
    text = entry.books[0].text
    copy = make_entry(benchmark, [text, f"{text}\nOne more line.\n", book_stating("K-5")])
    abroad = make_entry(make_benchmark("glass", visibility="private", run_count=1), [text])
    with storage.atomic_with_files():
        entries.add_attachment(copy, "prompt", "prompt.md", text.encode())
    drain()
    post_ruling(reviewer, cell_of(entry, "K-6"), "correct", f"Quillon wrote: “{ASIDE.upper()}”")
    post_ruling(reviewer, cell_of(entry, "K-5"), "partial", "Half of it is there, I would say.")
    post_ruling(reviewer, (cell := cell_of(entry, "K-1")), "correct", cell.claim.text)

    take_down(maintainer, entry, entry.books[0])

    page = page_of(maintainer, entry)
    assert "1 reason quotes it" in page
    assert page.count("is the same file") == 2 and f"Book {copy.books[0].label} in" in page
    assert f"Book {copy.books[1].label} in" in page and "is flagged as a duplicate" in page
    assert copy.books[2].label not in page
    assert abroad.reference not in page and "Glass" not in page and "not named" not in page
    listed = page_of(maintainer, entry, "review_reasons")
    assert listed.count("quotes a taken-down book") == 1 and "Quillon" not in listed
    assert "its text may remain" not in page_of(reviewer, entry)

    over_both = client_for(make_user(role="maintainer"))
    assert abroad.reference in page_of(over_both, entry)
    publishing.unseal(abroad, OPERATOR, "To write to them.")
    page = page_of(over_both, entry)
    assert abroad.reference not in page and "1 more copy is not named" in page

    redact(maintainer, entry, ASIDE.upper())
    assert "quotes it" not in page_of(maintainer, entry)


def test_the_log_stays_blind_and_redactable_after_a_cell_is_deleted(
    entry, member, reviewer, maintainer
):
    post_appeal(member, entry, cell := cell_of(entry, "K-6"))
    post_ruling(reviewer, cell, "correct", f"Quillon says {SECRET}.", appeal_seen=True)
    cell.delete()  # as when a record is detached
    log = reviewer.get("/b/pottery/review/log/").text
    assert SECRET in log and "Quillon" not in log and "wren@" not in log
    redact(maintainer, entry, SECRET)
    assert tables_holding(SECRET) == set()
