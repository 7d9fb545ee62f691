import io
import json
import re
import zipfile
from dataclasses import replace

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.urls import reverse

from judging import benchmarks, storage
from judging.core.digests import mint_label
from judging.core.errors import Conflict, InputError
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Judge, Verdict, Vote
from judging.rulings import append_ruling
from leaderboard import canary, entries
from leaderboard.access import OPERATOR
from leaderboard.boards import first_board
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from leaderboard.models import Attachment, Entry
from leaderboard.workflow import publish as publishing
from portal.review.takedown import take_down
from tests.support import factories
from tests.support.checkouts import edit_json, regenerate_manifest
from tests.support.factories import FACTS, client_for, make_benchmark, make_published, make_user
from tests.support.figures import board_figures
from tests.support.llm import book_quoting, make_llm_judge

pytestmark = pytest.mark.django_db

CANARY = "glaze-7f3a-91bc-secret"


def export(benchmark, folder, *options):
    call_command("export_board", benchmark.slug, folder, *options, stdout=io.StringIO())
    return folder


def all_text(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return "\n".join(f"{path.relative_to(folder)}\n{path.read_text()}" for path in paths)


def problems(path):
    findings = verify(path)
    return [str(problem) for problem in findings.faults + findings.differences]


def rule(entry, code, value, reason="The book says so in other words.", run=0, judge="offline"):
    cell = Verdict.objects.get(book=entry.books[run], claim__code=code, judge__name=judge)
    append_ruling(cell, Outcome(value), reason, reviewer=None, rulings_seen=cell.rulings.count())


def attach(entry, kind, name, text):
    Entry.objects.filter(pk=entry.pk).update(has_prompt=kind == "prompt")
    with storage.atomic_with_files():
        return entries.add_attachment(entry, Attachment.Kind(kind), name, text.encode())


def download(user, benchmark, **query):
    return client_for(user).get(reverse("export", args=[benchmark.slug]), query)


def unzipped(response, folder):
    zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))).extractall(folder)
    return folder


def assert_imports_as_the_same(benchmark, folder):
    assert problems(folder) == []
    copy = import_benchmark(folder, "copy", strict=True).benchmark
    assert board_figures(first_board(copy)) == board_figures(first_board(benchmark))
    return copy


@pytest.mark.parametrize(("keys", "is_warned"), [([], True), (["ab" * 32], False)])
def test_the_command_says_when_an_export_is_unsigned(keys, is_warned, settings, tmp_path, capsys):
    settings.CLAIMBOARD_SIGNING_KEYS = keys
    export(make_published(make_benchmark()).benchmark, tmp_path / "out")
    assert ("The export is unsigned" in capsys.readouterr().err) == is_warned


def test_an_export_has_the_layout_with_nonces_and_original_bytes(benchmark, tmp_path):
    entry = make_published(benchmark)
    attach(entry, "prompt", "prompt.md", "Be thorough.")
    rule(entry, "K-6", "correct")
    folder = export(benchmark, tmp_path / "out") / "submissions" / entry.slug
    assert sorted(path.name for path in folder.iterdir()) == [
        *("book_r1.md", "book_r2.md", "book_r3.md", "judge_record.json", "metadata.yaml"),
        *("prompt.md", "provenance.json", "rulings.json"),
        *("verified_entry.json", "verified_verdicts.json"),
    ]
    assert (folder / "book_r2.md").read_bytes() == storage.read(entry.books[1])
    proof = json.loads((folder / "provenance.json").read_text())
    assert mint_label(proof["nonce"], proof["entry_id"], 3) == entry.books[2].label


def test_nothing_private_or_unpublished_is_exported(benchmark, tmp_path):
    entry = make_published(benchmark, contact="hush@example.org", extras={"pager": "hush-1"})
    attach(entry, "trajectory", "hush.jsonl", "hush")
    hidden = [f"hush {n}" for n in range(3)]
    factories.make_entry(benchmark, hidden, system_name="hush waiting")
    withdrawn = make_published(benchmark, [f"{text}!" for text in hidden], system_name="hush gone")
    publishing.reject(withdrawn, OPERATOR)
    text = all_text(export(benchmark, tmp_path / "out"))
    assert "hush" not in text and entry.system_name in text


def test_export_then_import_gives_the_same_board_with_rulings_and_quotes(benchmark, tmp_path):
    first = make_published(
        benchmark, version="1.10", effort="off", track="custom", model_cost=(1.5, None, 2.0)
    )
    make_published(benchmark, notes="Two\nlines: «é»", trajectories_included=True)
    make_published(benchmark, [factories.book_stating("K-1") for _ in range(3)])
    rule(first, "K-6", "correct")
    rule(first, "K-1", "contradicted", run=1)
    rule(first, "K-1", "partial", run=1)
    copy = assert_imports_as_the_same(benchmark, export(benchmark, tmp_path / "out"))

    def votes(of):
        cast = Vote.objects.filter(verdict__book__benchmark=of)
        place = ("verdict__book__sha256", "verdict__claim__code")
        return list(cast.order_by(*place).values_list(*place, "reply", "passages"))

    assert votes(copy) == votes(benchmark)
    rulings = f"submissions/{first.slug}/rulings.json"
    again = export(copy, tmp_path / "again") / rulings
    assert again.read_text() == (tmp_path / "out" / rulings).read_text()


def test_on_another_site_entries_keep_their_labels(benchmark, tmp_path):
    labels = [book.label for book in make_published(benchmark).books]
    folder = export(benchmark, tmp_path / "out")
    assert import_benchmark(folder, benchmark.slug).unchanged == 1
    Benchmark.objects.all().delete()
    import_benchmark(folder, "elsewhere")
    assert [book.label for book in Entry.objects.get().books] == labels


@pytest.mark.parametrize("is_known_there", [True, False])
def test_an_llm_board_with_early_stops_and_an_unanswered_cell_round_trips(
    benchmark,
    provider,
    tmp_path,
    is_known_there,
):
    judge = make_llm_judge(provider, official_for=benchmark, stop_when_decided=True)
    Benchmark.objects.update(needs_approval=False)
    benchmark.refresh_from_db()
    entry = make_published(benchmark, [book_quoting("K-1", "K-2") for _ in range(3)])
    benchmark.ledger_lines.all().delete()  # it starts again, from the state that is made up here
    # As if the judge had given up on this cell after its first votes.
    cell = Verdict.objects.filter(book=entry.books[0], claim__code="K-5", judge=judge)
    cell.update(value="", is_unanswered=True)
    rule(entry, "K-5", "correct", judge=judge.name)
    expected = board_figures(first_board(benchmark))
    folder = export(benchmark, tmp_path / "out")
    assert problems(folder) == [] and judge.base_url not in all_text(folder)
    if not is_known_there:
        Judge.objects.filter(pk=judge.pk).update(name="renamed")
    board = first_board(import_benchmark(folder, "copy").benchmark)
    assert board_figures(board) == expected
    assert board.judge.is_imported != is_known_there


def test_trap_rate_and_evidence_coverage_are_checked_against_the_replies(
    provider,
    tmp_path,
):
    [claim] = factories.make_claims({"K-1": FACTS["K-1"]})
    trapped = replace(claim, spec=replace(claim.spec, traps=(FACTS["K-2"],)))
    benchmark = make_benchmark(claims=[trapped], run_count=2, needs_approval=False)
    make_llm_judge(provider, official_for=benchmark, passes=1)
    entry = make_published(benchmark, [book_quoting("K-1", "K-2"), book_quoting("K-1")])
    folder = export(benchmark, tmp_path / "out")
    assert problems(folder) == []

    def clear_the_trap(record):
        reply = record["books"]["book_r1"]["pass1"]["replies"]["K-1"]
        reply["forbidden"][0]["found"], reply["book_evidence"] = False, "none"

    edit_json(folder / "submissions" / entry.slug / "judge_record.json", clear_the_trap)
    regenerate_manifest(folder)
    assert "trap_rate: The file says 50.0, but the votes give 0.0." in "\n".join(problems(folder))


def test_a_ruling_made_during_an_export_is_left_for_the_next(benchmark, tmp_path):
    early, late = make_published(benchmark), make_published(benchmark)
    stream = Export(first_board(benchmark), OPERATOR).files()
    begun = [next(stream)]
    rule(late, "K-6", "correct")
    publishing.reject(early, OPERATOR)
    save([*begun, *stream], tmp_path / "out")
    assert problems(tmp_path / "out") == [] and not list(tmp_path.rglob("rulings.json"))


def test_a_file_taken_down_leaves_its_hash_and_reason_but_no_quote(benchmark, tmp_path):
    texts = [factories.book_stating(code) for code in ("K-3", "K-1", "K-2")]
    texts[0] = texts[0].replace("indeed", "Marmaduke")
    entry = make_published(benchmark, texts)
    assert "Marmaduke" in all_text(export(benchmark, tmp_path / "before"))
    take_down(entry, entry.books[0], OPERATOR, "Personal data")
    take_down(entry, attach(entry, "prompt", "prompt.md", "Marmaduke"), OPERATOR, "Also")
    folder = export(benchmark, tmp_path / "out")
    assert "Marmaduke" not in all_text(folder)
    proof = json.loads((folder / "submissions" / entry.slug / "provenance.json").read_text())
    assert proof["withheld"]["book_r1.md"] == {
        "sha256": entry.books[0].sha256,
        "reason": "Personal data",
    }
    book = assert_imports_as_the_same(benchmark, folder).entries.get().books[0]
    assert (book.sha256, book.takedown_reason) == (entry.books[0].sha256, "Personal data")


def test_no_file_that_holds_the_canary_is_exported(benchmark, tmp_path):
    texts = [factories.book_stating("K-1") for _ in range(3)]
    texts[1] = texts[1].replace("indeed", f"Marmaduke {CANARY}")
    entry = make_published(benchmark, texts, notes=f"We saw {CANARY}")
    attach(entry, "prompt", "prompt.md", CANARY)
    rule(entry, "K-1", "missing", reason=f"Copied {CANARY}")
    Benchmark.objects.update(canary=CANARY)
    canary.changed(benchmark)
    factories.drain()
    folder = export(benchmark, tmp_path / "out")
    text = all_text(folder)
    # Four hex digits alone turn up in a hash now and then.
    assert not re.search(r"7f3a\W+91bc|glaze\W*7f3a", text.lower()) and "Marmaduke" not in text
    assert sorted(path.name for path in folder.rglob("*.md")) == ["book_r1.md", "book_r3.md"]
    assert "canary" not in (folder / "submissions" / entry.slug / "provenance.json").read_text()
    assert problems(folder) == []


def test_an_altered_stored_book_stops_the_export_and_leaves_nothing(benchmark, tmp_path):
    name = make_published(benchmark).books[1].storage_name
    default_storage.delete(name)
    default_storage.save(name, ContentFile(b"Altered"))
    for target in ("out", "out.zip"):
        with pytest.raises(Conflict, match=r"book_r2\.md of .* is missing or has been altered"):
            export(benchmark, tmp_path / target)
    assert list(tmp_path.iterdir()) == []


def test_the_command_overwrites_nothing_and_names_what_it_cannot_find(benchmark, tmp_path):
    (tmp_path / "mine.txt").write_text("Keep me")
    with pytest.raises(InputError, match="already exists"):
        export(benchmark, tmp_path)
    with pytest.raises(InputError, match="cannot be written: Not a directory"):
        export(benchmark, tmp_path / "mine.txt" / "out")
    with pytest.raises(InputError, match="no board for that judge.*offline"):  # noqa: RUF043
        export(benchmark, tmp_path / "out", "--judge=nobody")
    with pytest.raises(InputError, match="pottery"):
        export(Benchmark(slug="absent"), tmp_path / "out")
    assert problems(export(benchmark, tmp_path / "empty-board.zip")) == []


def test_the_download_is_the_same_export_streamed(benchmark, tmp_path):
    make_published(benchmark)
    response = download(None, benchmark, judge="offline")
    assert response.streaming
    assert response["Content-Disposition"] == 'attachment; filename="pottery-v1-offline.zip"'
    folder = unzipped(response, tmp_path / "zip") / "pottery-v1-offline"
    assert all_text(folder) == all_text(export(benchmark, tmp_path / "out"))
    assert download(None, benchmark, judge="nobody").status_code == 404


def test_an_unchanged_board_is_not_downloaded_twice(benchmark):
    url, client = reverse("export", args=[benchmark.slug]), client_for(None)
    headers = {"If-None-Match": client.head(url)["ETag"]}
    assert client.get(url, headers=headers).status_code == 304
    benchmarks.touch(benchmark)
    assert client.get(url, headers=headers).status_code == 200


@pytest.fixture
def sealed(benchmark):
    claims = [
        replace(claim, tags={"area": "office", "era": "modern"})
        for claim in factories.make_claims()
    ]
    claims[0].tags["area"] = "studio"
    benchmark = make_benchmark("sealed", claims=claims, strata=["area", "era"])
    entry = make_published(benchmark)
    attach(entry, "prompt", "prompt.md", "Look at the thermostat.")
    rule(entry, "K-6", "correct", reason="It mentions the teapots.")
    benchmark.claim_sets.update(erratum="The thermostat claim was reworded.")
    Benchmark.objects.filter(pk=benchmark.pk).update(visibility="sealed")
    return Benchmark.objects.get(pk=benchmark.pk)


def assert_figures_only(folder):
    text = all_text(folder)
    secrets = ("thermostat", "teapots", "Notebook", "studio", *FACTS)
    assert [secret for secret in secrets if secret in text] == []
    [row] = json.loads(next(folder.rglob("board.json")).read_text())["rows"].values()
    # The office's five claims are hidden too, or the studio's one would follow by subtraction.
    assert row["strata"] == {"area": {}, "era": {"modern": {"claims": 6, "mean_recall": 55.6}}}
    assert problems(folder) == []


def test_a_sealed_download_has_claims_and_books_for_staff_only(sealed, tmp_path):
    outsiders = {
        "stranger": None,
        "owner": make_user(team=sealed.entries.get().team),
        "member": make_user(role="member", benchmark=sealed),
        "elsewhere": make_user(role="maintainer", benchmark=Benchmark.objects.get(slug="pottery")),
    }
    for name, user in outsiders.items():
        assert_figures_only(unzipped(download(user, sealed), tmp_path / name))
    response = download(make_user(role="reviewer", benchmark=sealed), sealed)
    assert "private" in response["Cache-Control"]
    assert response["ETag"] != download(None, sealed)["ETag"]
    assert FACTS["K-1"] in all_text(unzipped(response, tmp_path / "staff"))


def test_the_command_writes_a_sealed_benchmarks_claims_only_when_asked(sealed, tmp_path):
    public = export(sealed, tmp_path / "public")
    assert_figures_only(public)
    with pytest.raises(InputError, match="has only figures"):
        import_benchmark(public, "copy")
    copy = assert_imports_as_the_same(sealed, export(sealed, tmp_path / "all", "--confidential"))
    assert copy.is_sealed and "reworded" in copy.claim_sets.get().erratum


def test_a_private_benchmark_downloads_for_members_only(tmp_path):
    benchmark = make_benchmark(visibility="private")
    make_published(benchmark)
    assert [download(user, benchmark).status_code for user in (None, make_user())] == [404, 404]
    member = make_user(role="member", benchmark=benchmark)
    copy = assert_imports_as_the_same(benchmark, unzipped(download(member, benchmark), tmp_path))
    assert copy.visibility == "private"
