import gzip
import io
import os
import shutil
import subprocess

import pytest

from judging.core.errors import InputError
from judging.core.source_packs import gather, pack_file
from judging.core.source_packs.pack_file import Source, check_pack, read_pack, write_pack
from judging.core.source_packs.secrets import why_secret
from portal.pack_sources import main
from tests.support.documents import word_book

KEY = "AKIA" + "X7" * 8


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.fixture
def pack(tmp_path, capsys):
    def run(*arguments, output=tmp_path / "out.jsonl.gz"):
        status = main([*map(str, arguments), "--output", str(output)])
        said = "".join(capsys.readouterr())
        return None if status else dict(read_pack(io.BytesIO(output.read_bytes()), "")), said

    return run


def test_a_folder_is_packed_with_reasons_for_what_is_left_out(tmp_path, pack):
    folder = write(
        tmp_path / "shop",
        {
            "docs/café.md": "Thé\r\nglaze\r\n".encode("utf-16"),
            "fees.py": "FEE = 1\n",
            "Rota.DOCX": word_book("We fire on Mondays."),
            "keys.py": f"\nKEY = '{KEY}'",
            ".env": "A=1",
            "logo.png": b"\x89PNG\0\0",
            "dump.sql": "x" * (pack_file.MAX_SOURCE_BYTES + 1),
            "vendor/lib.js": "let a",
        },
    )
    (folder / "link").symlink_to(folder / "fees.py")
    os.mkfifo(folder / "pipe")

    sources, said = pack(folder, "--exclude", "vendor/")
    assert sources.pop("Rota.DOCX").strip() == "We fire on Mondays."
    assert sources == {"docs/café.md": "Thé\nglaze\n", "fees.py": "FEE = 1\n"}
    for reason, name in {
        "--exclude": "vendor",
        "a link": "link",
        "not an ordinary file": "pipe",
        "over 5 MB": "dump.sql",
        "not plain text": "logo.png",
        "may be secret": "keys.py (line 2 may have an access key)",
    }.items():
        assert f"  {name}\n" in said.partition(reason)[2].partition("Left out")[0]
    assert ".env" in said and KEY not in said
    assert list(pack(folder / "fees.py", folder / "docs")[0]) == ["docs/café.md", "fees.py"]
    assert "keys.py" in pack(folder, "--keep", "keys.*")[0]

    inside = folder / "sources.jsonl.gz"
    assert pack(folder, output=inside) == pack(folder, output=inside)


@pytest.mark.needs_more
def test_a_repository_is_packed_with_its_history_the_same_from_any_copy(tmp_path, pack):
    folder = write(tmp_path / "shop", {".gitignore": "build/\n", "build/a.txt": "made"})

    def git(*arguments):
        person = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        subprocess.run(["git", *person, *arguments], cwd=folder, check=True, capture_output=True)

    def commit(message, files):
        write(folder, files)
        git("add", "--all")
        git("commit", "--allow-empty", "-m", message)

    sources, said = pack(folder)
    assert list(sources) == [".gitignore"] and "(named in .gitignore):\n  build\n" in said
    git("init")
    assert pack(folder)[0] == sources
    commit("Start", {"the fées.py": "FEE = 1\n", "old.py": f"KEY = '{KEY}'\n", ".env": "A=1\n"})
    (folder / "old.py").unlink()
    commit("Raise the fee\n\ndiff --git a/x b/x", {"the fées.py": "FEE = 2\n"})

    sources, said = pack(folder)
    change = next(text for name, text in sources.items() if name.startswith("the fées.py in"))
    assert "Raise the fee\n@@ -1 +1 @@\n-FEE = 1\n+FEE = 2\n" in change and "Date: " in change
    assert "Packed 2 files, 2 commits, 4 changes" in said
    assert not any(secret in str(sources) for secret in (KEY, "A=1", "@example.org"))
    assert "1 commit," in pack(folder, "--commits", "1")[1]
    assert "FEE" not in str(pack(folder, "--exclude", "*.py")[0])

    for setting in ("diff.noprefix=true", "diff.context=0", "color.ui=always", "log.date=unix"):
        git("config", *setting.split("="))
    assert pack(shutil.copytree(folder, tmp_path / "copy"))[1] == said
    git("clone", "--depth=1", folder.as_uri(), str(tmp_path / "shallow"))
    assert "git fetch --unshallow" in pack(tmp_path / "shallow")[1]


def test_a_refusal_names_its_cause_and_keeps_the_earlier_pack(tmp_path, pack, monkeypatch):
    folder = write(tmp_path / "shop", {"a.txt": "a" * 60, "b.txt": "b" * 60, "in/a.txt": ""})
    pack(folder)
    earlier = (tmp_path / "out.jsonl.gz").read_bytes()
    assert "no such file" in pack(tmp_path / "absent")[1]
    assert "no sources" in pack(folder / "in")[1]
    assert "has this name" in pack(folder / "a.txt", folder / "in/a.txt")[1]
    assert "No such file" in pack(folder, output=tmp_path / "absent/pack")[1]
    assert "is not a source pack" in pack(folder, output=folder / "a.txt")[1]
    monkeypatch.setattr(gather, "MAX_PACK_BYTES", 100)
    assert "over the limit" in pack(folder)[1]
    assert (tmp_path / "out.jsonl.gz").read_bytes() == earlier


def test_a_pack_is_read_whole_or_refused(monkeypatch):
    file = io.BytesIO()
    summary = write_pack([Source("a.py", "FEE = 1\n"), Source("é.md", "Thé\u2028")], file)
    # Stored and published.
    assert summary.digest == "b27cbaceb8f650349b2a9d17d8dfe0ff8db5453db676919812d55b67fe144343"
    lines = gzip.decompress(file.getvalue())
    for same in (file.getvalue(), lines, b"\xef\xbb\xbf" + lines.replace(b"\n", b"\r\n\r\n")):
        assert check_pack(io.BytesIO(same), "p") == summary

    monkeypatch.setattr(pack_file, "MAX_SOURCES", 2)
    for data, cause in {
        b"": "not a source pack",
        b"PK\x03\x04": "not a source pack",
        file.getvalue()[:-4]: "damaged or incomplete",
        lines.replace(b": 1}", b": 2}"): "newer Claimboard",
        lines + b"[" * 100_000: "line 4: This is not a source",
        lines + b'{"name": "c", "text": 1}': "line 4: This is not a source",
        lines + b'{"name": "c", "text": "d"}': "over the limit",
        lines.replace(b"a.py", b"a" * 501): "a name of 500 characters",
    }.items():
        with pytest.raises(InputError, match=cause):
            check_pack(io.BytesIO(data), "p")


def test_secrets_are_told_from_code_that_only_names_them():
    for text in (
        "-----BEGIN RSA " + "PRIVATE KEY-----",
        "url = 'postgres://shop:hunter22@db/shop'",
        "DB_PASSWORD=dummy1234\n",
        '{"api_key": "dummy1234"}',
        "password: dummy1234",
    ):
        assert why_secret("a.txt", text), text
    for text in (
        "postgres://user:password@db, redis://:${PASSWORD}@cache, http://localhost:8000/a@b",
        "password = os.environ['PASSWORD_2']",
        "token = sha256_digest",
        "password_hash TEXT NOT NULL",
    ):
        assert not why_secret("deploy/flags.env", text), text
