import io

import pytest

from judging.core.errors import InputError
from leaderboard.core.uploads.local_books import read_local_books
from leaderboard.core.uploads.pages import system_name_from
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.parse import UPLOAD_LIMITS, read_upload, survey
from portal.submissions.upload.unpack import gather
from tests.support.documents import notion_export, word_book
from tests.support.packing import zipped


def named(*paths):
    return {p: word_book(p) if p.endswith(".docx") else f"On {p}.".encode() for p in paths}


def books(files, run_count, files_are=""):
    sent = [(name, io.BytesIO(data)) for name, data in files.items()]
    with read_upload(sent, run_count, files_are) as upload:
        return [[part.path for part in book.sources] or book.path for book in upload.books]


def test_an_export_is_one_book_in_the_order_of_its_links():
    with read_upload([("Export.zip", io.BytesIO(notion_export()))], 1) as upload:
        headings = [line for line in upload.books[0].text.splitlines() if line.startswith("#")]
        assert headings == ["# Wiki", "# Kilns", "# Glazes"]
        assert "in this order: 1. Wiki aaaa" in upload.warnings[0]
    index = b'<a href="Z_65539.html">Z</a> <a href="65540.html">A</a>'
    space = {"index.html": index} | named("65540.html", "Z_65539.html")
    assert books(space, 1) == [["index.html", "Z_65539.html", "65540.html"]]


def test_a_docs_folder_is_joined_by_name_without_its_prompt():
    order = ["README.md", "2-notes.md", "10 Prompt design.docx", "api.md", "api/logs/a.html"]
    files = named(*reversed(order), "prompt.md", "trajectories/a.md", "logo.png")
    assert books({f"docs/{path}": data for path, data in files.items()}, 1, "pages") == [order]


def test_each_run_can_be_a_folder_or_an_export():
    assert books(named("run2/a.md", "run1/b.md", "run1/a.md"), 2, "pages") == [
        ["run1/a.md", "run1/b.md"],
        "run2/a.md",
    ]
    exports = {f"run{run}.zip": notion_export(f"Run {run}.") for run in (1, 2)}
    assert [len(pages) for pages in books(exports, 2)] == [3, 3]
    with pytest.raises(InputError, match=r"make 1 book, but 3 are needed.*run1 to run3"):
        books(named("a.md", "b.md", "c.md"), 3, "pages")


@pytest.mark.parametrize(
    "files",
    [
        {"Export.zip": notion_export()},
        named("index.md", "setup.md", "usage.md"),
        named("index.html", "kilns/index.html", "clay/index.html"),
        named(*(f"Week {week} {str(week) * 32}.md" for week in (1, 2, 3))),
        named("chapter1.md", "chapter2.md", "chapter3.md"),
        named("a.md", "b.md") | {"c.md": b"See [a](a.md)."},
        named("Kilns.docx", "Glazes.docx", "Clay.html"),
    ],
)
def test_files_that_could_be_pages_are_runs_only_if_the_sender_says_so(files):
    with pytest.raises(InputError, match="files_are to runs or pages"):
        books(files, 3)
    assert len(books(files, 3, "runs")) == 3


def test_the_choice_is_still_offered_when_one_of_the_files_could_be_read_as_the_book():
    def is_offered(*paths):
        sent = [(name, io.BytesIO(data)) for name, data in named(*paths).items()]
        reading = survey(FileList(gather(sent, io.BytesIO(), UPLOAD_LIMITS)[0]), 1, can_ask=True)
        assert reading.upload
        return reading.has_several_pages

    assert is_offered("README.md", "billing.md")
    assert is_offered("cover.txt", "Acme.html")
    assert not is_offered("README.md", "book.md")


def test_plain_runs_need_no_answer():
    assert books(named("a.md", "b.md", "c.md", "extra.docx"), 3) == ["a.md", "b.md", "c.md"]
    mixed = named("book_r3.docx", "book_r1.md", "book_r2.html")
    assert books(mixed, 3) == ["book_r1.md", ["book_r2.html"], ["book_r3.docx"]]
    assert books(named("part1.md"), 1) == ["part1.md"]
    assert books(named("Our brief.docx"), 1) == [["Our brief.docx"]]
    with pytest.raises(InputError, match=r"found 2.*files_are to pages"):
        books(named("a.docx", "b.docx"), 1)


def test_an_exports_parts_share_the_limits_of_one_archive():
    part = zipped({f"{number}.md": b"" for number in range(600)})
    with pytest.raises(InputError, match="too many files"):
        books({"e.zip": zipped({"e-Part-1.zip": part, "f-Part-2.zip": part})}, 1)


def test_a_system_is_named_after_its_files():
    assert system_name_from(["in/Acme_Labs run1.docx", "Acme_Labs-R2.html"]) == "Acme Labs"
    assert system_name_from(["book_r1.md"]) == system_name_from(["a.md", "b.md"]) == ""


def test_local_files_folders_and_exports_are_read_like_uploads(tmp_path):
    (export := tmp_path / "Export.zip").write_bytes(notion_export())
    (folder := tmp_path / "docs").mkdir()
    for name, data in named("b.docx", "a.md").items():
        (folder / name).write_bytes(data)
    with pytest.raises(InputError, match="--files-are pages"):
        read_local_books([folder])
    joined, wiki = read_local_books([folder, export], "pages")
    assert joined == (str(folder), "On a.md.\n\nb.docx\n")
    assert wiki[1].endswith("Kilns are hot.\n\n# Glazes\n\nGlazes run.\n")
    assert [text for _, text in read_local_books([folder], "runs")] == ["On a.md.", "b.docx\n"]
    files = [folder / "b.docx", folder / "a.md"]
    assert [text for _, text in read_local_books(files, "pages")] == ["b.docx\n\nOn a.md.\n"]
