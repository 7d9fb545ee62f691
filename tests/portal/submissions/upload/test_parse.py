import io
import tracemalloc

import pytest

from judging.core.errors import InputError
from judging.core.formats.text import MEGABYTE
from portal.submissions.upload.parse import read_upload
from tests.support.packing import tarred, zipped

TEXTS = [f"# Run {run}\n\n" + "The café opens at nine. " * 12 for run in (1, 2, 3)]
ONE, TWO, THREE = (text.encode() for text in TEXTS)
META = b"system_name: Heron\nversion: 1.10\n"
BOOKS = {"book_r1.md": ONE, "book_r2.md": TWO, "book_r3.md": THREE}
CLEAN = {**BOOKS, "metadata.yaml": META}


def reading(files):
    pairs = files.items() if isinstance(files, dict) else files
    return read_upload([(name, io.BytesIO(data)) for name, data in pairs], 3)


def under(folder, files):
    return {f"{folder}{path}": data for path, data in files.items()}


LAYOUTS = {
    "clean": CLEAN,
    "any order and name": {
        "book (3).md": THREE,
        "Metadata.yml": META,
        "Book_R1.MD": ONE,
        "run 2.txt": TWO,
    },
    "a bare number": {"Book_R1.MD": ONE, "2.txt": TWO, "book (3).md": THREE, "metadata.yaml": META},
    "encodings": CLEAN
    | {"book_r1.md": TEXTS[0].encode("utf-16"), "book_r2.md": TEXTS[1].encode("cp1252")},
    "wrapper": under("prompts/my-run-7/", CLEAN),
    "backslashes": under("entry\\", CLEAN),
    "readme outside the wrapper": {"README.md": b"Hello", **under("entry/", CLEAN)},
    "macOS": under("e/", CLEAN) | {"__MACOSX/e/._book_r1.md": b"\0", "e/.DS_Store": b"\0"},
    "folder for each run": {
        "run3/book.md": THREE,
        "run1/book.md": ONE,
        "run2/book.md": TWO,
        "metadata.yaml": META,
    },
    "older shape": {
        "books/z.md": ONE,
        "books/y.md": TWO,
        "books/x.md": THREE,
        "metadata.yaml": META + b"books: [books/z.md, books/y.md, books/x.md]",
    },
}
SENDINGS = {
    "loose": lambda files: files,
    "zip": lambda files: {"entry.zip": zipped(files)},
    "tar.gz": lambda files: {"new-prompt.tar.gz": tarred(files)},
    "unnamed": lambda files: {"blob": zipped(files)},
}


@pytest.mark.parametrize("sending", SENDINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_upload(layout, sending):
    with reading(SENDINGS[sending](LAYOUTS[layout])) as upload:
        assert [(book.run, book.text) for book in upload.books] == list(enumerate(TEXTS, 1))
        assert upload.books[0].words == 63
        assert (upload.metadata.system_name, upload.metadata.version) == ("Heron", "1.10")
        warned = [warning.partition(" is not valid UTF-8")[0] for warning in upload.warnings]
        assert warned == (["book_r2.md"] if layout == "encodings" else [])


def test_metadata_may_sit_beside_the_archive():
    with reading({"books.zip": zipped(BOOKS), "metadata.yaml": META}) as upload:
        assert (len(upload.books), upload.metadata.system_name) == (3, "Heron")


def test_books_with_one_name_keep_the_order_they_were_sent_in():
    with reading([("book.md", ONE), ("book.md", TWO), ("book.md", THREE)]) as upload:
        assert [book.text for book in upload.books] == TEXTS
        assert "book (3).md is run 3" in upload.warnings[0]


def test_readmes_are_books_when_each_run_has_nothing_else():
    files = {f"run{run}/README.md": text.encode() for run, text in enumerate(TEXTS, 1)}
    with reading(files) as upload:
        assert [book.text for book in upload.books] == TEXTS


def test_prompts_and_trajectories_are_kept_and_results_are_not():
    files = CLEAN | {
        "metadata.yaml": META + b"prompt_files: [task.md, gone.md]",
        "task.md": b"Do it",
        "prompt.md": b"Well",
        "trajectories/r1.md": b"step",
        "judge_record.json": b"{}",
        "chart.png": b"x",
    }
    with reading({"e.zip": zipped(files)}) as upload:
        assert {p.path: p.read() for p in upload.prompts} == {
            "prompt.md": b"Well",
            "task.md": b"Do it",
        }
        assert [(p.path, p.read()) for p in upload.trajectories] == [
            ("trajectories/r1.md", b"step")
        ]
        assert upload.metadata.prompt_files == ("prompt.md", "task.md")
        assert (upload.metadata.trajectories_included, upload.metadata.track) == (True, "")
        named = ["gone.md", "judge_record.json", "chart.png"]
        assert all(name in warning for name, warning in zip(named, upload.warnings, strict=True))


TWO_BOOKS = {"book_r1.md": ONE, "book_r2.md": TWO}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "No files were sent"),
        ({"e.zip": zipped({})}, "found none"),
        (TWO_BOOKS, "3 books are needed.*found 2: book_r1.md, book_r2.md"),
        (TWO_BOOKS | {"summary.md": THREE}, "found 2.*Not read as books: summary.md"),
        (BOOKS | {"book_r4.md": b"more"}, "found 4"),
        (BOOKS | {"book_r2.md": b"\n"}, "book_r2.md: This book is empty"),
        (BOOKS | {"book_r3.md": TEXTS[0].encode("utf-16")}, "book_r3.md: .*same book as book_r1"),
        (TWO_BOOKS | {"book_r3.pdf": b"%PDF-"}, "book_r3.pdf: This is a PDF"),
        (TWO_BOOKS | {"book_r3.docx": zipped({})}, "book_r3.docx: This is a Word"),
        (TWO_BOOKS | {"book_r3.html": b"<html>"}, "book_r3.html: This is a saved web page"),
        (BOOKS | {"book_r1.md": b"a" * (2 * MEGABYTE + 1)}, "book_r1.md: .*2 MB"),
        (BOOKS | {"metadata.yaml": b"a: 1\nb: c: d"}, "metadata.yaml, line 2"),
        (CLEAN | {"metadata.yml": b"system: Other"}, "different metadata files"),
        (BOOKS | {"metadata.yaml": b"#" * MEGABYTE}, "metadata.yaml: .*256 KB"),
        (BOOKS | {f"logs/{n}": b"" for n in range(998)}, "limit is 1,000"),
        ({"a.zip": zipped(BOOKS), "b.zip": zipped(BOOKS)}, "several archives"),
        ({"e.zip": zipped(BOOKS)[:99]}, "e.zip: This archive is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(files, message):
    with pytest.raises(InputError, match=message), reading(files):
        pass


def test_an_upload_over_the_limit_names_its_largest_file():
    files = BOOKS | {"logs/big.jsonl": bytes(50 * MEGABYTE)}
    with pytest.raises(InputError, match=r"big\.jsonl: .*limit of 50 MB"), reading(files):
        pass


def test_every_fault_is_reported_at_once():
    files = BOOKS | {"book_r1.md": b"", "book_r3.md": b"%PDF-", "metadata.yaml": b"a: ["}
    with pytest.raises(InputError) as refusal, reading(files):
        pass
    assert [p.file for p in refusal.value.problems] == ["metadata.yaml", "book_r1.md", "book_r3.md"]


def test_large_trajectories_are_not_held_in_memory():
    packed = zipped(CLEAN | {"trajectories/all.jsonl": bytes(60 * MEGABYTE)})
    tracemalloc.start()
    with reading({"e.zip": packed}) as upload:
        size = sum(map(len, upload.trajectories[0].chunks()))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size == 60 * MEGABYTE
    assert peak < 20 * MEGABYTE
