import codecs
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.errors import InputError
from judging.core.formats.text import (
    MAX_BOOK_BYTES,
    decode_book,
    decode_text,
    storable,
)
from judging.core.formats.warnings import reporting_warnings

WESTERN = "# Café — notes\n\nThe “naïve” join costs €5.\n"
RUSSIAN = "# Заметки\n\nВыручка считается только по оплаченным заказам, без возвратов и отмен.\n"
JAPANESE = "# 売上のメモ\n\n売上は支払い済みの注文だけで計算します。返品は含まれません。\n"
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("text", [WESTERN, RUSSIAN, JAPANESE, "plain\n", "rocket 🚀\nمرحبا\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_unicode_encodings_and_line_ends_give_one_text(text, encoding, line_end):
    assert decode_book(text.replace("\n", line_end).encode(encoding), "b.md") == text


@pytest.mark.parametrize(
    ("text", "data"),
    [
        (WESTERN, WESTERN.encode("cp1252")),
        (WESTERN, WESTERN.encode("utf-16-le")),
        (WESTERN, WESTERN.encode("utf-16-be")),
        (WESTERN, codecs.BOM_UTF16_BE + WESTERN.encode("utf-16-be")),
        (WESTERN, codecs.BOM_UTF8 * 2 + WESTERN.encode()),
        (WESTERN, unicodedata.normalize("NFD", WESTERN).encode()),
        (WESTERN, WESTERN.replace("\n", "\r\r\n").encode()),
        (JAPANESE, JAPANESE.encode("cp932")),
        ("BM25 ranks cafés", "BM25 ranks cafés".encode()),
        ("————————————————\nÀ côté", "————————————————\nÀ côté".encode("cp1252")),
        (RUSSIAN, RUSSIAN.encode("utf-16-le")),
        (RUSSIAN, RUSSIAN.encode("cp1251")),
        ("one two", b"one\x00 two\x1a"),
    ],
)
def test_other_saved_forms_give_the_same_text(text, data):
    assert decode_book(data, "b.md") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (" \r\n\u200b\t".encode("utf-16"), "empty"),
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (b"PK\x03\x04\x14\x00[Content_Types].xml", "Word"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Word"),
        (b"{\\rtf1\\ansi book}", "Rich Text"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "git lfs pull"),
        (b"\n\n<!DOCTYPE html>\n<html>", "web page"),
        ("<!-- saved from url -->\n<html lang=en>".encode("utf-16"), "web page"),
        (b"From: <Saved by Blink>\nContent-Type: multipart/related;", "web page"),
        (bytes(range(256)) * 8, "binary"),
        (b"a" * (MAX_BOOK_BYTES + 1), "2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_book_is_refused_by_name(data, cause):
    with pytest.raises(InputError, match=rf"^b\.md: .*{cause}"):
        decode_book(data, "b.md")


@pytest.mark.parametrize(
    "text", ["<!-- toc -->\n# Book", "<h1>Book</h1>", "# Pages\n<html> is served", "PK is id"]
)
def test_markdown_may_hold_html(text):
    assert decode_book(text.encode(), "b.md") == text


def test_a_book_of_combining_marks_at_the_limit_is_read():
    text = "q" + "\u0301\u0316" * (MAX_BOOK_BYTES // 4 - 1)
    assert len(decode_book(text.encode(), "b.md")) == len(text)


def test_storable_joins_pairs_and_replaces_lone_surrogates():
    assert storable("a\x00\ud83d\ude80\ud800b") == "a🚀\ufffdb"


@seeded
@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE]), st.binary(max_size=80))
def test_any_bytes_give_storable_text_or_a_refusal(mark, data):
    try:
        text = decode_text(mark + data, "b.md")
    except InputError as error:
        assert error.problems[0].file == "b.md"
    else:
        assert not {0, 13} & set(text.encode())


@seeded
@given(st.text(st.characters(exclude_categories=["C"]), max_size=60))
def test_any_text_survives_utf8_and_utf16(text):
    expected = unicodedata.normalize("NFC", f"# {text}")
    for encoding in ("utf-8", "utf-16"):
        assert decode_text(f"# {text}".encode(encoding), "b.md") == expected


def test_colour_codes_from_a_redirected_terminal_are_dropped():
    assert decode_book(b"\x1b[1;32m# Kilns\x1b[0m\n", "book.md") == "# Kilns\n"


def read_twice(data):
    warnings = []
    with reporting_warnings(warnings.append):
        decode_text(data, "b.md")
        return decode_text(data, "b.md"), warnings


@pytest.mark.parametrize(
    ("data", "reading"),
    [
        (WESTERN.encode("cp1252"), "Windows-1252, which gives 'Café'"),
        (RUSSIAN.encode("cp1251"), "Windows-1251, which gives 'Заметки'"),
        ("entry,item\nCafé,t1".encode("cp1252"), "Windows-1252, which gives 'Café'"),
        (b"plain\n" * 50_000 + "Un café\n".encode("cp1252"), "Windows-1252, which gives 'café'"),
        ("BM25 ranks cafés".encode("cp1252"), "utf-8, which gives 'caf\ufffds'"),
    ],
    ids=range(5),
)
def test_a_file_that_is_not_unicode_gets_one_warning(data, reading):
    assert read_twice(data)[1] == [
        f"b.md is not valid UTF-8. It was read as {reading}. "
        "If that is wrong, save the file as UTF-8."
    ]


@pytest.mark.parametrize(
    "data", [WESTERN.encode() + "déjà".encode("cp1252"), "# Żółw i gęś".encode("cp1250")]
)
def test_a_wrong_guess_shows_in_the_warning(data):
    text, [warning] = read_twice(data)
    word = warning.split("'")[1]
    assert word in text.split() and not word.isascii() and word not in "Café Żółw"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_gets_no_warning(encoding):
    assert read_twice(WESTERN.encode(encoding)) == (WESTERN, [])
