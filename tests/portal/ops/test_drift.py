from io import BytesIO, StringIO

import pytest
from django.core.management import call_command

from judging import storage
from judging.core.errors import Refusal
from judging.models import Benchmark, Book, Claim, Verdict, Vote
from leaderboard import entries
from leaderboard.models import Attachment, Board, Run, Score
from tests.support.factories import make_benchmark, make_entry, make_published, make_recorded

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def entry():
    benchmark = make_benchmark()
    make_recorded(benchmark, ["ccpmmx", "cccmmm", "cmcmpm"])
    return make_published(benchmark, system_name="Hushwheel")


def drift(*options):
    printed = StringIO()
    with pytest.raises(Refusal, match="Differences: "):
        call_command("check_data", *options, stdout=printed)
    assert "Hushwheel" not in printed.getvalue()
    return printed.getvalue()


def sound(*options):
    printed = StringIO()
    call_command("check_data", *options, stdout=printed)
    return printed.getvalue()


def test_work_in_progress_is_not_drift(entry):
    make_entry(entry.benchmark)
    counts = "books: 6, claim sets: 1, verdicts: 36, scores: 2, ledger lines: 11"
    assert sound() == f"Nothing has drifted ({counts}).\n"


def test_changed_and_lost_files_are_each_named(entry):
    altered, lost, retyped = entry.books
    prompt = entries.add_attachment(entry, Attachment.Kind.PROMPT, "prompt.md", b"Go on.")
    storage.replace(altered.storage_name, BytesIO(b"other words"))
    storage.remove(lost)
    Book.objects.filter(pk=retyped.pk).update(text="other words")
    storage.replace(prompt.storage_name, BytesIO(b"Go on!"))
    assert drift().splitlines() == [
        f"The stored file of book {altered.label} no longer matches its hash.",
        f"The stored file of book {lost.label} is missing.",
        f"The text of book {retyped.label} no longer matches its hash.",
        f"The stored file {prompt.storage_name} no longer matches its hash.",
    ]


def test_a_changed_record_is_found_and_rebuilding_does_not_hide_it(entry):
    first, second, _ = entry.books
    Claim.objects.filter(code="K-2").update(rubric="Anything goes.")
    Vote.objects.filter(verdict__book=first, verdict__claim__code="K-1").update(value="partial")
    Verdict.objects.filter(book=second, claim__code="K-6").update(ruled_value="correct")
    Run.objects.filter(book=first).update(number=4)
    found = drift("--rebuild")
    assert "pottery, version 1: the claims no longer match their digest." in found
    assert "K-1, judge offline: the verdict is correct, but its votes give partial." in found
    assert f"{second.label}, claim K-6, judge offline: the stored ruling is not the" in found
    assert f"Book {first.label} has the wrong label for run 4" in found


def test_scores_and_ranks_that_drifted_are_named_and_can_be_rebuilt(entry):
    entry.scores.filter(basis="reviewed").update(mean_recall=0.9, ahead=3)
    entry.scores.filter(basis="judge").update(is_listed=False)
    Score.objects.filter(board__judge__name="recorded").delete()
    revision = Benchmark.objects.get().revision
    found = drift()
    assert f"entry {entry.reference}: mean_recall of its reviewed score is 0.9, not 0.5." in found
    assert "it is published, but its judge score is not listed." in found
    assert f"the reviewed rank of entry {entry.reference} is out of date." in found
    assert "its reviewed score is missing." in found
    assert "it counts 1 entries, but lists 0." in found

    assert sound("--rebuild").startswith("Nothing has drifted")
    assert list(Board.objects.values_list("entry_count", flat=True)) == [1, 1]
    assert Benchmark.objects.get().revision != revision
