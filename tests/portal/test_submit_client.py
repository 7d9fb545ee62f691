"""`claimboard submit`, against a live server. Its pauses are when the workers get to run."""

import json
import random

import pytest

from judging.core.formats.text import MEGABYTE
from judging.models import Benchmark
from leaderboard.access import OPERATOR
from leaderboard.models import Entry
from leaderboard.models.experiments import Experiment
from leaderboard.workflow import publish as publishing
from portal import api_client, register_client, submit_client
from portal.accounts.tokens import issue_token
from portal.submissions.experiments.previews import make_due_previews
from tests.support.experiments import report_on
from tests.support.factories import drain, make_benchmark, make_team
from tests.support.packing import zipped
from tests.support.result_uploads import make_task_board, terminal_bench_run
from tests.support.servers import free_port
from tests.support.uploading import three_books


@pytest.fixture
def folder(tmp_path):
    for name, data in three_books().items():
        (run := tmp_path / "entry" / name.removeprefix("book_")[:2]).mkdir(parents=True)
        (run / "book.md").write_bytes(data)
    (tmp_path / "entry/metadata.yaml").write_text("system_name: Heron\n")
    return tmp_path / "entry"


@pytest.fixture
def submit(live_server, transactional_db, monkeypatch, capsys):
    make_benchmark()
    monkeypatch.setenv("CLAIMBOARD_TOKEN", issue_token(make_team()[1], "test"))
    monkeypatch.setenv("NO_PROXY", "*")

    def run(*arguments, meanwhile=drain):
        for module in (submit_client, api_client):
            monkeypatch.setattr(module, "sleep", lambda seconds: meanwhile())
        where = ["--url", f"{live_server.url}/b/pottery/submit/", "--benchmark", "pottery"]
        return submit_client.main([*where, *map(str, arguments)]), *capsys.readouterr()

    return run


def test_a_folder_is_uploaded_followed_and_its_scorecard_printed(submit, folder, tmp_path):
    (tmp_path / "secret").write_text("Not for the portal.")
    (folder / "prompt.md").symlink_to(tmp_path / "secret")
    code, out, err = submit(folder, "--model", "Big \x1b[2J", "--track", "custom")
    entry = Entry.objects.get()
    assert (code, entry.track, entry.attachments.count()) == (0, "custom", 0)
    assert [run.file_name for run in entry.runs.all()] == [f"r{n}/book.md" for n in (1, 2, 3)]
    assert ("# Scorecard: Heron" in out, "Mean recall: 50.0%" in out) == (True, True)
    for words in (entry.books[2].sha256, "0 of 18 cells", "Judged.", "Left out entry/prompt.md"):
        assert words in err

    code, out, _ = submit(folder, "--model", "Big \x1b[2J", "--track", "custom", "--json")
    assert (code, json.loads(out)["scorecard"]["submission"]) == (0, str(entry.pk))


def test_a_dry_run_and_a_refusal_submit_nothing(submit, tmp_path):
    archive = tmp_path / "entry.zip"
    archive.write_bytes(zipped(three_books()))
    code, out, _ = submit(archive, "--dry-run", "--system-name", "Heron")
    assert (code, "run 2: book_r2.md" in out) == (0, True)
    archive.write_bytes(zipped(three_books() | {"book_r1.md": b""}))
    code, _, err = submit(archive)
    assert (code, "book_r1.md: This book is empty" in err) == (1, True)
    code, _, err = submit(tmp_path / "absent")
    assert (code, "absent: No such file" in err) == (1, True)
    assert Entry.objects.count() == 0


def test_exit_codes_tell_the_outcomes_apart(submit, folder, monkeypatch):
    code, out, _ = submit(folder, "--no-wait")
    assert (code, out.strip()) == (0, str(Entry.objects.get().pk))
    assert submit(folder, "--timeout", "0")[0] == 7
    assert submit(folder, "--version", "2")[0] == 4
    assert (
        submit(folder, meanwhile=lambda: publishing.reject(Entry.objects.get(), OPERATOR))[0] == 6
    )
    assert submit(folder, "--benchmark", "absent")[0] == 3
    assert submit(folder, "--url", f"http://127.0.0.1:{free_port()}")[0] == 5
    for token in ("cb_revoked", ""):
        monkeypatch.setenv("CLAIMBOARD_TOKEN", token)
        assert submit(folder)[0] == 3


def test_a_folder_over_the_upload_limit_is_packed(submit, folder):
    line = random.Random(0).randbytes(512).hex().encode()
    (folder / "trajectory.jsonl").write_bytes(line * 1024 * 51)
    assert submit(folder, "--no-wait")[0] == 0
    assert Entry.objects.get().attachments.get().size == 51 * MEGABYTE


def test_a_harnesss_folder_is_sent_to_a_task_board_without_its_logs(submit, tmp_path):
    make_task_board(accepts_results=True)
    files = terminal_bench_run("runs/a", True, True, False) | {"runs/a/t/agent/log.json": b"{}"}
    files |= terminal_bench_run("runs/b", True, True, True, True, agent="wren")
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    where = (tmp_path / "runs", "--benchmark", "chores")
    code, _, err = submit(*where)
    assert (code, "hold 2 entries" in err, "--entry" in err) == (1, True, True)
    for columns in (["agent", "hots"], ["agent,hots"]):
        assert "no column 'hots'" in submit(*where, "--entry-by", *columns)[2]
    chosen = (*where, "--entry", "heron / zephyr-2", "--missing-as-fail")
    code, out, _ = submit(*chosen, "--dry-run")
    assert (code, "2 of 4 trials passed" in out, Entry.objects.count()) == (0, True, 1)
    code, out, err = submit(*chosen)
    assert (code, "Mean pass rate: 50.0%" in out, "2 of 4 trials" in err) == (0, True, True)
    assert ("Left out" in err, "Scored." in err) == (False, True)


def test_an_experiment_is_uploaded_with_tags_and_votes(submit, folder):
    private = ["--tag", "deep", "--tag", "ci", "--meta", "git_commit=4f2a"]
    assert submit(folder, "--experiment", "--dry-run")[0] == 0
    code, out, _ = submit(folder, "--experiment", *private, meanwhile=make_due_previews)
    experiment = Experiment.objects.get()
    assert (code, experiment.extras) == (0, {"git_commit": "4f2a", "tags": "deep,ci"})
    assert "Mean recall: 50.0%" in out and not Entry.objects.exists()

    texts = [book.text for book in experiment.books.all()]
    (folder / "score.json").write_text(json.dumps(report_on(experiment.benchmark, texts, ["K-1"])))
    code, out, err = submit(folder, "--experiment", "--votes", folder / "score.json", "--json")
    assert (code, json.loads(out)["scorecard"]["score"]["mean_recall"]) == (0, 16.7)
    assert "score.json" not in err
    with pytest.raises(SystemExit):
        submit(folder, "--votes", folder / "score.json")
    code, _, err = submit(
        folder, "--experiment", meanwhile=lambda: Experiment.objects.update(preview_failed=True)
    )
    assert (code, "preview could not be made" in err) == (1, True)


def test_documents_that_could_be_pages_need_the_flag(submit, tmp_path):
    for name in ("kilns", "glazes", "clay"):
        (tmp_path / f"{name}.html").write_text(f"<p>On {name}.")
    code, _, err = submit(tmp_path, "--system-name", "Heron", "--dry-run")
    assert (code, "--files-are pages" in err) == (1, True)
    code, out, _ = submit(tmp_path, "--system-name", "Heron", "--dry-run", "--files-are", "runs")
    assert (code, "run 1: clay.html, 2 words" in out) == (0, True)


def test_a_run_is_registered_listed_filled_and_abandoned(submit, folder, live_server, capsys):
    def register(*arguments):
        where = ["--url", live_server.url, "--benchmark", "pottery"]
        return register_client.main([*where, *arguments]), *capsys.readouterr()

    said = ["--system-name", "Heron", "--expectation", "More.", "--falsifier", "Less."]
    assert register(*said) == (4, "", "Pottery does not take registrations.\n")
    Benchmark.objects.update(registration="required")
    code, out, err = register(*said, "--above", "40")
    other = json.loads(register(*said, "--json")[1])
    assert (code, len(other["receipt"]["lines"])) == (0, 1)
    with pytest.raises(SystemExit):
        submit(folder, "--registration", "")
    assert "--registration is empty" in capsys.readouterr().err
    assert submit(folder, "--registration", out.strip(), "--no-wait")[:2] == (0, out)
    assert f"labels: {' '.join(book.label for book in Entry.objects.get().books)}" in err
    assert "status: abandoned" in register("--abandon", other["id"])[2]
    assert register("--list")[1].split()[1::3] == ["abandoned", "filled"]
