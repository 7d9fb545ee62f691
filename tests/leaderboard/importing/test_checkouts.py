import json
import shutil
from datetime import date
from io import StringIO

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.core.errors import InputError
from judging.models import AuditEvent, Benchmark, Book, Job, Judge, Verdict, Vote
from leaderboard.access import OPERATOR
from leaderboard.boards import first_board, listed_scores, released_boards
from leaderboard.core.stats.scoring import percent
from leaderboard.importing import attach_record, import_benchmark, judge_offline
from leaderboard.models import Attachment, Board, Entry, Score
from leaderboard.workflow import publish as publishing
from portal.ops.demo import FOLDER as DEMO
from tests.support import factories
from tests.support.checkouts import (
    edit_json,
    record,
    write_checkout,
    write_claims,
    write_entry,
    write_large_checkout,
)

pytestmark = pytest.mark.django_db

TABLES = (Benchmark, Entry, Book, Attachment, Judge, Job, Verdict, Vote, Score, AuditEvent)


@pytest.fixture(autouse=True)
def _own_file_store(settings, tmp_path):
    store = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "store"}}
    settings.STORAGES = settings.STORAGES | {"default": store}


@pytest.fixture
def root(tmp_path):
    return write_checkout(tmp_path / "kilns")


@pytest.fixture
def alpha(root):
    return root / "submissions" / "alpha"


def everything():
    files = default_storage.listdir("books")[1] if default_storage.exists("books") else []
    return [table.objects.count() for table in TABLES], sorted(files)


def recalls(benchmark, judge="grader"):
    [board] = [board for board in released_boards(benchmark) if board.judge.name == judge]
    return [(s.entry.slug, s.standing.rank, percent(s.mean_recall)) for s in listed_scores(board)]


def refusal(path, slug="kilns", **options):
    before = everything()
    with pytest.raises(InputError) as refused:
        import_benchmark(path, slug, **options)
    assert everything() == before
    return str(refused.value)


def test_a_checkout_becomes_a_ranked_board_with_its_votes_and_books(root, alpha):
    edit_json(
        alpha / "judge_record.json",
        lambda r: r["books"]["book_r1"]["pass2"]["verdicts"].update({"K-1": "missing"}),
    )
    benchmark = import_benchmark(root, "kilns").benchmark
    assert recalls(benchmark) == [("alpha", 1, 66.7), ("beta", 2, 16.7)]
    entry = Entry.objects.get(slug="alpha")
    assert (entry.version, entry.date, entry.is_imported) == ("1.10", date(2026, 3, 4), True)
    assert entry.books[1].text == (alpha / "book_r2.md").read_text()
    cell = Verdict.objects.get(is_split=True)
    assert (cell.book, cell.claim.code, cell.value) == (entry.books[0], "K-1", "correct")
    assert [vote.value for vote in cell.votes.all()] == ["correct", "missing", "correct"]


def test_imported_books_get_the_offline_judge(root):
    report = import_benchmark(root, "kilns")
    judge_offline(report)
    assert [slug for slug, _, _ in recalls(report.benchmark, "offline")] == ["alpha"]
    assert first_board(report.benchmark).judge.name == "grader"


def test_the_demo_has_books_and_no_records():
    output = StringIO()
    call_command("import_benchmark", DEMO, "--slug", "demo", stdout=output)
    assert "Board offline: 4 entries, shown first." in output.getvalue()
    assert Benchmark.objects.get().name == "Pedalport (demo)"


def test_a_sealed_import_with_no_judge_says_how_to_get_a_board():
    output = StringIO()
    call_command("import_benchmark", DEMO, "--slug=demo", "--visibility=sealed", stdout=output)
    assert released_boards(Benchmark.objects.get()) == []
    assert "claimboard add_judge ... --official-for demo" in output.getvalue()


def test_claims_alone_make_a_benchmark_that_takes_uploads(tmp_path):
    write_claims(tmp_path / "bare")
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "bare")
    benchmark = import_benchmark(archive, "kilns", name="Kilns").benchmark
    assert (benchmark.name, benchmark.run_count) == ("Kilns", 3)
    assert factories.make_published(benchmark).is_published


def test_importing_again_changes_nothing(root, alpha):
    (alpha / "prompt.md").write_text("Be thorough.")
    revision = import_benchmark(root, "kilns").benchmark.revision
    before = everything()
    report = import_benchmark(root, "kilns")
    assert (report.added, report.updated, report.unchanged, report.warnings) == (0, 0, 2, [])
    assert (everything(), report.benchmark.revision) == (before, revision)


def test_importing_again_adds_what_the_checkout_has_gained(root, alpha):
    revision = import_benchmark(root, "kilns").benchmark.revision
    write_entry(root, "gamma", ["cccc"] * 3, books=False)
    write_entry(root, "beta", ["cmmm", "mmmm", "cpmm"], books=True)
    (alpha / "judge_record_2.json").write_text(json.dumps(record(["cmmm"] * 3, judge="second")))
    report = import_benchmark(root, "kilns")
    judge_offline(report)
    benchmark = report.benchmark
    assert (report.added, report.updated, report.records) == (1, 2, 2)
    assert recalls(benchmark) == [("gamma", 1, 100.0), ("alpha", 2, 66.7), ("beta", 3, 16.7)]
    assert recalls(benchmark, "second") == [("alpha", 1, 25.0)]
    assert len(recalls(benchmark, "offline")) == 2
    assert benchmark.revision != revision


def test_importing_again_follows_corrected_metadata(root, alpha):
    import_benchmark(root, "kilns")
    (alpha / "metadata.yaml").write_text("system_name: Alpha\nmodel_cost: [1, 2, 4]")
    assert import_benchmark(root, "kilns").updated == 1
    entry = Entry.objects.get(slug="alpha")
    assert (entry.system_name, entry.total_cost) == ("Alpha", 7)
    assert [run.model_cost for run in entry.runs.all()] == [1, 2, 4]


def test_importing_again_undoes_no_decision_of_the_maintainers(root):
    (root / "benchmark.yaml").write_text("visibility: public")
    import_benchmark(root, "kilns")
    Benchmark.objects.update(visibility="sealed")
    publishing.reject(Entry.objects.get(slug="beta"), OPERATOR)
    Book.objects.exclude(sha256="").update(taken_down_at="2026-01-01T00:00Z")
    report = import_benchmark(root, "kilns")
    assert report.benchmark.is_sealed and "not imported: visibility." in report.warnings[0]
    assert recalls(report.benchmark) == [("alpha", 1, 66.7)]
    assert not any(book.is_stored for book in Book.objects.all())


def test_a_sealed_checkout_is_not_added_to_a_public_benchmark_unasked(root):
    import_benchmark(root, "kilns")
    (root / "benchmark.yaml").write_text("visibility: sealed")
    write_entry(root, "gamma", ["cccc"] * 3)
    assert "meant to be sealed, but kilns is public" in refusal(root)
    assert import_benchmark(root, "kilns", visibility="public").added == 1


def test_a_difference_from_the_published_files_is_reported_and_the_votes_win(root, alpha):
    edit_json(alpha / "verified_entry.json", lambda entry: entry.update(mean_recall=99.0))
    difference = "verified_entry.json, mean_recall: The file says 99.0, but the votes give 66.7."
    assert difference in refusal(root, strict=True)
    output = StringIO()
    call_command("import_benchmark", root, "--slug", "kilns", "--no-wait", stdout=output)
    assert difference in output.getvalue()
    assert recalls(Benchmark.objects.get())[0] == ("alpha", 1, 66.7)


def test_bad_input_imports_nothing_and_names_file_claim_and_cause(root):
    edit_json(
        root / "submissions/beta/judge_record.json",
        lambda r: r["books"]["book_r3"]["pass1"]["verdicts"].update({"K-4": "maybe"}),
    )
    assert "beta/judge_record.json, book_r3, pass1, claim K-4: 'maybe' is not" in refusal(root)


def test_changed_votes_are_refused_and_the_rest_is_rolled_back(root):
    import_benchmark(root, "kilns")
    write_entry(root, "aardvark", ["cccc"] * 3)
    write_entry(root, "beta", ["cmmm", "mcmm", "cpmm"], books=False)
    assert "beta/judge_record.json, book_r2, claim K-2: Different results" in refusal(root)


def test_a_changed_book_is_refused(root, alpha):
    import_benchmark(root, "kilns")
    (alpha / "book_r2.md").write_text("Rewritten.")
    assert "alpha/book_r2.md: Run 2 of this entry already has another book" in refusal(root)


def test_changed_claims_are_refused(root):
    import_benchmark(root, "kilns")
    path = root / "claims/kilns.yaml"
    path.write_text(path.read_text().replace("for 3 days", "for 30 days"))
    assert "claim K-2: These claims differ from released version 1 of kilns" in refusal(root)


def test_an_upload_is_never_taken_for_an_imported_entry(root):
    entry = factories.make_entry(import_benchmark(root, "kilns").benchmark)
    write_entry(root, entry.slug, ["cccc"] * 3)
    assert "An uploaded entry already has this name" in refusal(root)


@pytest.mark.parametrize("slug", ["", "two words", "a/b", "é", "x" * 81])
def test_a_slug_must_fit_in_an_address(root, slug):
    assert "A slug must be 1 to 80 letters" in refusal(root, slug)


def test_a_path_without_claims_is_explained(tmp_path):
    assert "No claims/ folder was found" in refusal(tmp_path)
    assert "No such file or directory" in refusal(tmp_path / "absent")


@pytest.mark.parametrize("name", ["offline", "house"])
def test_a_record_never_joins_the_board_of_a_judge_that_runs_here(root, name):
    Judge.objects.create(name="house", kind=Judge.Kind.LLM, model="openai:m")
    write_entry(root, "gamma", ["cccc"] * 3, judge=name, books=False)
    benchmark = import_benchmark(root, "kilns").benchmark
    assert recalls(benchmark, f"{name}-imported") == [("gamma", 1, 100.0)]
    assert import_benchmark(root, "kilns").unchanged == 3


def test_a_judge_of_the_same_name_with_another_prompt_is_refused(root, alpha):
    def pin(digest):
        judge = {"name": "pinned", "prompt_sha256": digest}
        edit_json(alpha / "judge_record.json", lambda r: r.update(judge=judge))

    pin("aa")
    import_benchmark(root, "kilns")
    pin("bb")
    assert "A judge named pinned already exists" in refusal(root, "other")


def test_a_sealed_import_gets_no_preview_and_withholds_a_canary(root, alpha):
    (root / "benchmark.yaml").write_text("visibility: sealed\ncanary: glaze-7f3a-91bc-secret")
    (alpha / "book_r2.md").write_text("I found GLAZE 7f3a 91bc secret in a file.")
    assert import_benchmark(root, "kilns").job_ids == []
    assert [b.is_servable for b in Entry.objects.get(slug="alpha").books] == [True, False, True]


def test_the_canary_may_not_stand_in_what_is_shown(root):
    (root / "benchmark.yaml").write_text("canary: K-2 cools for 3 days\nbrief: k2 COOLS for 3 days")
    assert [line.split(":")[0] for line in refusal(root).splitlines()] == ["brief", "claim K-2"]


def test_a_new_entry_waits_for_approval_of_the_official_judge(root):
    benchmark = import_benchmark(root, "kilns").benchmark
    judge = Judge.objects.create(name="house", kind=Judge.Kind.LLM, model="openai:m")
    Board.objects.create(claim_set=benchmark.claim_sets.get(), judge=judge, is_official=True)
    output = StringIO()
    call_command("import_benchmark", root, "--slug", "kilns", stdout=output)
    assert "Paid judging by house: 1 job waiting." in output.getvalue()


@pytest.mark.parametrize("line", ["opens_at: 0001-01-01T00:00+14:00", "closes_at: 9999-12-31"])
def test_a_date_at_the_end_of_the_calendar_is_refused(root, line):
    (root / "benchmark.yaml").write_text(line)
    assert "The year must be from 1970" in refusal(root)


@pytest.mark.postgresql
def test_a_long_import_has_postgresql_sample_the_votes_it_has_not_committed(tmp_path):
    """The plan itself also depends on when autovacuum ran, so `make bench` measures the effect."""
    with CaptureQueriesContext(connection) as queries:
        import_benchmark(write_large_checkout(tmp_path / "long", 9, books=False), "long")
    [analysed] = [query["sql"] for query in queries if query["sql"].startswith("ANALYZE")]
    assert Vote._meta.db_table in analysed and Verdict._meta.db_table in analysed


def labelled_record(entry, runs, **options):
    document = record(runs, codes=list(factories.FACTS), **options)
    labels = (book.label for book in entry.books)
    pairs = list(zip(labels, document["books"].values(), strict=True))
    return json.dumps(document | {"books": dict(reversed(pairs))}).encode()


def test_an_attached_record_puts_the_entry_on_that_judges_board(benchmark):
    entry = factories.make_published(benchmark)
    data = labelled_record(entry, ["cccccc", "cccmmm", "mmmmmm"], judge="harness")
    board = attach_record(entry, data, "record.json")
    before = everything()
    assert attach_record(entry, data, "record.json") == board and everything() == before
    assert (board.judge.kind, listed_scores(board).get().run_recalls) == ("imported", [1, 0.5, 0])
    with pytest.raises(InputError, match="Different results from harness are already stored"):
        attach_record(entry, labelled_record(entry, ["cccccc"] * 3, judge="harness"), "r.json")


def test_a_record_of_other_books_cannot_be_attached(benchmark):
    entry, other = factories.make_entry(benchmark), factories.make_entry(benchmark)
    with pytest.raises(InputError, match=f"this entry's books are {entry.books[0].label}"):
        attach_record(entry, labelled_record(other, ["cccccc"] * 3), "record.json")
