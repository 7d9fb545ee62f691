"""A message about a file reaches the person, whichever way the file came."""

import html
import io
from datetime import UTC, datetime

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.urls import reverse

from judging.core.errors import InputError
from judging.core.formats.warnings import reporting_warnings
from judging.llm.config import configure
from judging.models import Benchmark
from leaderboard.checks import run as checks
from leaderboard.core.export_format.checkout import open_checkout
from leaderboard.core.export_format.settings import read_settings
from leaderboard.core.export_format.verify import examine
from leaderboard.models import Entry, Flag
from portal.hosting.forms.settings import SettingsForm
from portal.ops.demo import FOLDER as DEMO
from tests.support.factories import client_for, make_user
from tests.support.hosting import Desk
from tests.support.uploading import post_files, three_books, upload

CLAIM = "- id: K-1\n  text: The fare rose.\n  must_include: [The fare rose.]\n"
THINKS = "book_r2.md, line 1: A block of the model's reasoning"
SPLIT = "metadata.yaml, line 2, model_cost: Left out. A comma"
END_OF_DAY = datetime(2031, 12, 25, 23, 59, 59, 999_999, UTC)


def doubtful_upload():
    files = three_books() | {"metadata.yaml": b"system_name: Heron\nmodel_cost: [1,200, 950]"}
    files["book_r2.md"] = b"<think>Perhaps it rose?</think>\n" + files["book_r2.md"]
    return files


def run(*arguments):
    out = io.StringIO()
    with reporting_warnings(lambda warning: print(warning, file=out)):
        call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def test_a_team_is_warned_and_maintainers_get_a_flag(benchmark):
    client = client_for(make_user())
    sent = post_files(client, reverse("submit", args=["pottery"]), doubtful_upload(), {})
    page = html.unescape(client.get(sent.url).text)
    assert (page.count(THINKS), page.count(SPLIT)) == (1, 1)

    made = upload(client, doubtful_upload(), team="Herons").json()
    assert THINKS in str(made["warnings"]).replace("\\'", "'") and SPLIT in str(made["warnings"])
    entry = Entry.objects.get(pk=made["id"])
    assert not entry.runs.exclude(model_cost=None).exists()
    checks.screen(entry)
    flag = entry.flags.get(kind=Flag.Kind.REASONING)
    assert flag.passages[0]["match"] == "<think>Perhaps it rose?</think>"
    assert not flag.holds_publication


def test_a_claim_upload_shows_warnings_and_summarises_errors(db):
    desk = Desk.of_new_benchmark()
    desk.upload({"a.yaml": f"{CLAIM}  forbidden: [It fell.]".encode()})
    assert "a.yaml, claim K-1: The key forbidden is not read" in desk.get("manage_claims").text
    page = desk.upload({"a.yaml": "".join(f"- {{id: K{n}}}\n" for n in range(40)).encode()})
    assert page.text.count("claim_text is missing") == page.text.count("happens 40 times") == 1


def test_an_import_first_says_what_it_understood(db, tmp_path):
    entry = tmp_path / "submissions/heron"
    for folder in (entry, tmp_path / "claims"):
        folder.mkdir(parents=True)
    (tmp_path / "claims/c.yaml").write_text(f"{CLAIM}  weight: -8\n")
    (tmp_path / "claims/more.yaml.txt").write_text(CLAIM)
    (tmp_path / "benchmark.yaml").write_text("closes_at: 2031-12-25\ncanary: a-long-secret-word\n")
    (tmp_path / "labels.csv").write_text(
        "entry,book,claim_id,human_verdict,rator\nheron,1,K-1,correct,a"
    )
    for name, data in doubtful_upload().items():
        (entry / name).write_bytes(data + b"\ntokens: [1, 2]")
    understood = (
        "Read 1 claim, with 1 required point, 0 forbidden points and 0 traps. "
        "An entry has 3 runs.\n"
        "Other tags, which do not affect scores: weight.\n"
        "Settings: closes_at 25 December 2031, 23:59 UTC; canary.\n"
        "Read 1 entry and 0 judge records: heron.\n"
        "labels.csv: The file has 1 rating of 1 entry and 1 claim, and names no rater. "
        "Columns ignored: rator.\n"
    )
    told = (understood, THINKS, SPLIT, "weights are not used", "more.yaml.txt: This", "but has 2")
    for option, count in (("--dry-run", 0), ("--no-wait", 1)):
        said = run("import_benchmark", tmp_path, "--slug", "fares", option)
        assert [said.count(each) for each in told] == [1] * len(told), said
        assert Benchmark.objects.count() == count
    assert said.index(understood) < said.index("Created fares")
    assert Benchmark.objects.get().closes_at == END_OF_DAY
    assert THINKS in run("score", entry / "book_r2.md", "--benchmark", "fares")


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("closes_at", "2031-12-25", END_OF_DAY),
        ("opens_at", "2031-12-25", datetime(2031, 12, 25, tzinfo=UTC)),
        ("closes_at", "2031-12-25 00:00", datetime(2031, 12, 25, tzinfo=UTC)),
        ("closes_at", "2031-12-25T17:00+02:00", datetime(2031, 12, 25, 15, tzinfo=UTC)),
        *(("closes_at", typed, None) for typed in ("05/06/2031", "20311225", "2031", "25.12")),
        ("quota_submissions", "1000", 1000),
        ("quota_submissions", "1.000", None),
    ],
)
def test_a_file_and_a_form_read_dates_and_counts_alike(key, typed, value):
    data, field = f"{key}: {typed}".encode(), SettingsForm.base_fields[key]
    if value:
        assert getattr(read_settings(data, "b.yaml"), key) == field.clean(typed) == value
        return
    with pytest.raises(InputError, match=f"^b.yaml, {key}: '{typed}' (is not a date|can be read)"):
        read_settings(data, "b.yaml")
    with pytest.raises(ValidationError, match=typed):
        field.clean(typed)


def test_a_misspelt_setting_and_an_ambiguous_option_are_refused():
    with pytest.raises(InputError, match=r"close_at: .*Did you mean closes_at"):
        read_settings(b"close_at: 2031-12-25", "b.yaml")
    with pytest.raises(InputError, match=r"max_output_tokens: '32\.000' can be read two ways"):
        configure("openai:some-model", max_output_tokens="32.000")


def warnings_about(path):
    told = []
    with reporting_warnings(told.append), open_checkout(path) as checkout:
        return examine(checkout).warnings + told


def test_the_demo_gives_no_warning():
    assert warnings_about(DEMO) == []


def test_novamart_gives_no_warning(novamart):
    assert warnings_about(novamart) == []
