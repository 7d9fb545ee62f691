import pytest

from judging.core.errors import InputError
from judging.core.formats.labelfiles import read_labels

HEADER = "cell,entry,book,claim_id,human_verdict,rater_note\n"
PLAIN = HEADER + "1,bot,book_r1,A-1,correct,café\n2,bot,book_r2,A-1,,\n3,bot,book_r2,B-2,missing,\n"


def cells(data):
    return [(x.entry, x.run, x.claim, x.outcome, x.note) for x in read_labels(data, "l.csv").labels]


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode(),
        PLAIN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        f"Labels, spring\n\n{PLAIN},,,,,\n".encode(),
        PLAIN.replace("correct", " Correct ").replace("rater_note", "Rater note").encode(),
        PLAIN.replace("book_r1", "book_r1.md").replace("book_r2", "2").encode(),
    ],
    ids=["plain", "semicolons", "utf-16", "title", "retyped", "run numbers"],
)
def test_resaved_files_read_the_same(data):
    assert cells(data) == [("bot", 1, "A-1", "correct", "café"), ("bot", 2, "B-2", "missing", "")]
    assert read_labels(data, "l.csv").blank == 1


def test_every_bad_row_is_named():
    rows = "1,bot,book_r1,A-1,yes,\n2,bot,first,A-1,correct,\n3,,book_r1,A-1,correct,\n"
    with pytest.raises(InputError) as raised:
        read_labels((HEADER + rows).encode(), "l.csv")
    first, second, third = map(str, raised.value.problems)
    assert first.startswith("l.csv, line 2: 'yes' is not a verdict")
    assert second.startswith("l.csv, line 3: The book 'first' names no run")
    assert third == "l.csv, line 4: This row has a verdict but no entry."


def test_a_repeated_row_counts_once_and_a_clashing_one_is_refused():
    assert len(cells(f"{PLAIN}4,bot,book_r1,A-1,correct,\n".encode())) == 2
    with pytest.raises(InputError, match="line 5: Line 2 rates the same cell as correct"):
        cells(f"{PLAIN}4,bot,book_r1,A-1,partial,\n".encode())


def test_two_raters_may_differ():
    data = b"entry,book,claim_id,human_verdict,rater\nbot,1,A,correct,x\nbot,1,A,missing,y\n"
    assert [label.rater for label in read_labels(data, "l.csv").labels] == ["x", "y"]


def test_a_file_without_verdicts_is_refused():
    with pytest.raises(InputError, match="No row has a human_verdict"):
        cells(f"{HEADER}1,bot,book_r1,A-1,,\n".encode())
