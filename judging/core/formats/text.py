"""Decodes uploaded files into the one form of text that all other code reads."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import chardet

from judging.core.checks.reasoning import find_reasoning
from judging.core.errors import InputError, Problem
from judging.core.formats.warnings import warn

MEGABYTE = 1024 * 1024
MAX_BOOK_BYTES = 2 * MEGABYTE
SAVED_PAGE = (
    "This is a saved web page (HTML), not a book. Download the Markdown itself "
    "(on GitHub, the Raw button) and use that file."
)

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Windows-1252 is the only Latin code page here: beside Windows-1250, "naïve" is read as "naďve".
_ENCODINGS = (
    "cp1252",
    *_UNICODE,
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("cp932", "cp949", "cp950", "gb18030", "euc-jp", "iso2022_jp_2"),
)
_AS_BROWSERS_READ = dict.fromkeys(("iso-8859-1", "latin1", "us-ascii", "utf-8"), "cp1252")
_SIGNATURES = (
    (re.compile(rb"(\xef\xbb\xbf)?\s{0,64}%PDF-"), "a PDF"),
    (re.compile(rb"PK\x03\x04"), "a Word file, Excel workbook or zip archive"),
    (re.compile(rb"\xd0\xcf\x11\xe0"), "a Word or Excel file"),
    (re.compile(rb"\{\\rtf"), "a Rich Text (Word or TextEdit) file"),
    (re.compile(rb"\x1f\x8b"), "a compressed file"),
    (re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a"), "an image"),
    (re.compile(rb"bplist00"), "a saved web page or other binary file"),
)
_LFS_POINTER = re.compile(r"\s*version https://(git-lfs|hawser)\.github\.com/spec/")
_WEB_PAGE = re.compile(
    r"(?>\s+|<\?xml[^>]*>|<!--.*?-->)*+<(!doctype\s+html|html|head|body)[\s>]"
    r"|(From: <Saved by|MIME-Version:).*?multipart/related",
    re.IGNORECASE | re.DOTALL,
)
# Escape, form feed and backspace are left out: captured terminal output has them.
_CONTROLS = re.compile(r"[\x00-\x07\x0e-\x19\x1c-\x1f]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,40}m")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LONG_MARK_RUN = re.compile(r"([^\w\x00-\x7f]{64})")
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060\ufeff]")
_SAMPLE = 64 * 1024


def decode(data: bytes, encodings: Sequence[str] = _ENCODINGS) -> tuple[str, str]:
    """The text and its encoding. If none of `encodings` fits, the first one is used."""
    found = chardet.detect(
        data, include_encodings=encodings, no_match_encoding=encodings[0], max_bytes=len(data) or 1
    )
    # chardet gives no encoding for data that looks binary, such as text that starts with "BM25".
    encoding = found["encoding"] or "utf-8"
    return data.decode(encoding, "replace"), encoding


def storable(text: str) -> str:
    """Text that PostgreSQL accepts: NULs are removed, and lone surrogates become U+FFFD."""
    if _SURROGATE.search(text):
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text.replace("\x00", "")


def decode_text(data: bytes, name: str, *, form: str = "plain text", declared: str = "") -> str:
    """Storable NFC text with \\n line ends, whichever encoding the file was saved in.

    `declared` is the encoding that the file names, as HTML may. It can be wrong.
    """
    for signature, kind in _SIGNATURES:
        if signature.match(data):
            raise InputError(
                f"This is {kind}, not plain text. Save or export it as {form} and use that file.",
                file=name,
            )
    decoded, encoding = decode(data)
    if declared and encoding.lower() not in _UNICODE:
        with suppress(LookupError, ValueError):  # an unknown name, or one that does not fit
            decoded, encoding = decode(data, (_AS_BROWSERS_READ.get(declared.lower(), declared),))
    text = decoded.lstrip("\ufeff").rstrip("\x00\x1a")
    sample = text[:_SAMPLE]
    if len(_CONTROLS.findall(sample)) > max(4, len(sample) // 50):
        raise InputError("This is a binary file, not text. Save it as UTF-8 text.", file=name)
    if _LFS_POINTER.match(sample):
        raise InputError(
            "This is a Git LFS pointer, not the file itself. Run `git lfs pull` and try again.",
            file=name,
        )
    if encoding.lower() not in _UNICODE or decoded != data.decode(encoding, "ignore"):
        _report_encoding(text, name, encoding)
    return tidied(text)


def check_encoding(data: bytes, name: str) -> None:
    """Report the encoding of a file that is stored now and only shown as text later."""
    with suppress(InputError):
        decode_text(data, name)


def tidied(text: str) -> str:
    """Storable NFC text with \\n line ends and no terminal colour codes."""
    text = _TERMINAL_COLOUR.sub("", storable(text))
    # \r\r\n is one line end that Windows translated twice; \r\r is two.
    return composed(re.sub(r"\r\r?\n?", lambda end: "\n\n" if end[0] == "\r\r" else "\n", text))


def composed(text: str) -> str:
    """The text in NFC, so that an accent is the same however it was typed."""
    if text.isascii():
        return text
    # Normalising is quadratic in a run of combining marks, so split very long runs first.
    return "".join(unicodedata.normalize("NFC", piece) for piece in _LONG_MARK_RUN.split(text))


def decode_book(data: bytes, name: str) -> str:
    """A book's text. If the file is not a book, the error says what it is."""
    check_book_size(len(data), name)
    text = decode_text(data, name, form="Markdown")
    if not _VISIBLE.search(text):
        raise InputError(
            "This book is empty. Check that the run wrote its book to this file.", file=name
        )
    if _WEB_PAGE.match(text[:_SAMPLE]):
        raise InputError(f"{SAVED_PAGE} If it is your own document, name it .html.", file=name)
    _report_reasoning(text, name)
    return text


def check_book_size(size: int, name: str) -> None:
    if size > MAX_BOOK_BYTES:
        raise InputError(
            f"This book is too large: {size:,} bytes, over the limit of "
            f"{describe_size(MAX_BOOK_BYTES)} per book. Remove embedded images or data dumps.",
            file=name,
        )


def without_fence(text: str) -> str:
    """Remove the code fence around data copied from a chat or a README. Line numbers stay."""
    opening = re.match(r"\s*```\w*(?=\n)", text)
    if opening and text.rstrip().endswith("\n```"):
        return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")
    return text


def describe_size(size: int) -> str:
    if size >= MEGABYTE:
        return f"{size / MEGABYTE:,.1f}".removesuffix(".0") + " MB"
    return f"{size / 1024:.0f} KB" if size >= 1024 else f"{size} bytes"


def _report_encoding(text: str, name: str, encoding: str) -> None:
    # A letter shows a wrong guess better than a dash or a quotation mark does.
    telling = ("\ufffd", r"[^\W\x00-\x7f]", r"[^\x00-\x7f]")
    found = next(filter(None, (re.search(pattern, text) for pattern in telling)), None)
    if found:
        before = re.split(r"[\s,;]", text[max(found.start() - 15, 0) : found.start()])[-1]
        after = re.split(r"[\s,;]", text[found.end() : found.end() + 15])[0]
        cause = (
            f"{name} is not valid UTF-8. It was read as {encoding}, which gives "
            f"{before + found[0] + after!r}. If that is wrong, save the file as UTF-8."
        )
        warn([Problem(cause)])


def _report_reasoning(book: str, name: str) -> None:
    if blocks := find_reasoning(book):
        line = book.count("\n", 0, blocks[0].start) + 1
        more = f", and {len(blocks) - 1:,} more follow" if blocks[1:] else ""
        cause = (
            f"A block of the model's reasoning, such as <think>, starts here{more}. The judge "
            "reads it as part of the book, so a guess in it can earn credit or count as a "
            "contradiction. Remove it, unless it is meant to be in the book."
        )
        warn([Problem(cause, name, f"line {line}")])
