import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.errors import InputError
from judging.core.formats.tables import read_table

CLEAN = 'claim_id,verdict,note\nA-1,correct,"café, twice"\nA-2,missing,\n'
CELLS = [
    {"claim_id": "A-1", "verdict": "correct", "note": "café, twice"},
    {"claim_id": "A-2", "verdict": "missing", "note": ""},
]


def read(text, encoding="utf-8"):
    return read_table(text.encode(encoding), "t.csv", required=["claim_id", "verdict"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", ",,\n"),
        "claim_id;verdict;note\nA-1;correct;café, twice\nA-2;missing",
        "claim_id\tverdict\tnote\nA-1\tcorrect\tcafé, twice\nA-2\tmissing\t\n",
        "sep=;\nclaim_id;verdict;note\nA-1;correct;café, twice\nA-2;missing;\n",
        f"Labels, second round,,,\n,,\n\n{CLEAN},,\n\n",
        ' Claim ID , VERDICT , Note\n A-1, correct, "café, twice" \nA-2 ,missing, \n',
        ',claim_id,verdict,note\n0,A-1,correct,"café, twice"\n1,A-2,missing,\n',
        CLEAN.replace("A-2", "claim_id,verdict,note\nA-2"),
    ],
)
def test_resaved_tables_give_the_same_cells(text, encoding):
    assert [row.cells for row in read(text, encoding)] == CELLS


def test_a_row_knows_the_line_it_starts_on():
    rows = read('sep=,\nTitle\n\nclaim_id,verdict\nA,"two\nlines"\n\nB,x\n')
    assert [row.line for row in rows] == [5, 8]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n,,\n", "empty|No column"),
        ("claim_id,label\nA,b\n", "line 1: No column is headed verdict.*claim_id, label"),
        ("claim_id,verdict,Verdict\n", "Two columns are headed 'verdict'"),
        ("claim_id,verdict\nA,b\nB,c,d\n", "line 3: This row has 3 cells"),
        ('claim_id,verdict\nA,"b\nB,c\n', "line 2: A double quote"),
        ("PK\x03\x04", "Excel"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(st.sampled_from('a é,;|\t"\n'), max_size=8)), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_writes_is_read_back(values, delimiter):
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=delimiter)
    writer.writerows([("claim_id", "verdict"), *(("A", value) for value in values)])
    assert [row.cells["verdict"] for row in read(saved.getvalue())] == [v.strip() for v in values]
