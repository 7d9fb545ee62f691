import json
import subprocess

import pytest

from judging.core.citations import estate_command
from judging.core.citations.estate import read_estate, read_repository
from judging.core.errors import InputError
from tests.support import needs

LISTED = {"commits": [], "paths": [], "tables": ["a.b", "fees"], "dashboards": ["Sales, weekly"]}


def git(folder, *arguments):
    needs.program("git")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "repo"
    (folder / "jobs").mkdir(parents=True)
    (folder / "jobs" / "café fees.py").write_text("rate = 1")
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Add fees")
    git(folder, "mv", "jobs/café fees.py", "fees.py")
    git(folder, "commit", "-m", "Move fees")
    return folder


def test_a_repository_gives_every_commit_and_every_path_it_ever_held(repository):
    estate = read_repository(repository)
    assert estate["paths"] == ["fees.py", "jobs/café fees.py"]
    assert estate["commits"] == sorted(git(repository, "log", "--format=%H").split())


def test_a_shallow_clone_or_a_plain_folder_is_refused(repository, tmp_path):
    git(tmp_path, "clone", "--depth=1", repository.as_uri(), "shallow")
    with pytest.raises(InputError, match="unshallow"):
        read_repository(tmp_path / "shallow")
    with pytest.raises(InputError, match="could not read"):
        read_repository(tmp_path / "absent")


@pytest.mark.parametrize(
    "data",
    [
        b"fees\na.b\nfees\n\n# a remark\ndashboard: Sales, weekly\n",
        b"[dashboards]\nSales, weekly\n[Tables]\nfees\na.b",
        b"tables:\n  - fees\n  - a.b\ndashboards:\n  - Sales, weekly\n",
        'kind,name\r\ntable,fees\r\nview,a.b\r\n,\r\ndashboard,"Sales, weekly"'.encode("utf-16"),
        json.dumps(LISTED).encode("utf-8-sig"),
    ],
)
def test_a_list_reads_the_same_in_each_form(data):
    assert read_estate(data, "estate") == LISTED


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"fees\nWeekly sales\ncommit: xyz", "line 2: .*dashboard:.*\n.*line 3: .*not a commit"),
        (b"# nothing", "lists no"),
        (b'{"tabels": []}', "only the keys"),
        (b'{"commits": [1234567]}', "list of names"),
    ],
)
def test_a_bad_list_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_estate(data, "estate")


def test_the_command_joins_a_repository_and_a_list_into_an_index(repository, tmp_path, capsys):
    listed, output = tmp_path / "list.txt", tmp_path / "estate.json"
    listed.write_text("shop.orders\ndashboard: Ventes à la semaine\n", encoding="utf-16")
    arguments = ["--repo", str(repository), "--list", str(listed), "--output", str(output)]
    assert estate_command.main(arguments) == 0
    assert read_estate(output.read_bytes(), "estate.json") == read_repository(repository) | {
        "tables": ["shop.orders"],
        "dashboards": ["Ventes à la semaine"],
    }
    assert capsys.readouterr().err == "commits: 2, paths: 2, tables: 1, dashboards: 1\n"


@pytest.mark.parametrize("option", ["--repo", "--list"])
def test_the_command_names_what_it_cannot_read_and_writes_nothing(option, tmp_path, capsys):
    output = tmp_path / "estate.json"
    assert estate_command.main([option, str(tmp_path / "absent"), "--output", str(output)]) == 1
    assert "absent" in capsys.readouterr().err
    assert not output.exists()


def test_a_table_is_read_by_its_headings_and_an_unknown_kind_is_named():
    table = "sep=;\nName;owner;Type\na.b;x;table\nfees;;View\nSales, weekly;x;dashboard\n"
    assert read_estate(table.encode(), "estate.csv") == LISTED
    with pytest.raises(InputError, match="line 6: The kind must be"):
        read_estate(f"{table}nightly;x;job".encode(), "estate.csv")
