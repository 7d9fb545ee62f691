"""Bytes as people save them, turned into the one form of text that everything else reads."""

import codecs
import re
import unicodedata

from judging.core.errors import InputError

MEGABYTE = 1024 * 1024
MAX_BOOK_BYTES = 2 * MEGABYTE

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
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
_HIGH_BYTE_RUN = re.compile(rb"[\x80-\xff]{4,}")
_LONG_MARK_RUN = re.compile(r"([^\w\x00-\x7f]{64})")
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060\ufeff]")
# Maps the bytes that UTF-8 decoding escaped to their Windows-1252 characters.
_WINDOWS_1252 = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)
}
_OTHER_SCRIPTS = (
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8_r"),
    *("cp932", "cp949", "cp950", "gb18030", "euc_jp"),
)
_COHERENT = 0.3
_SAMPLE = 64 * 1024


def storable(text: str) -> str:
    """The text without what PostgreSQL refuses: NULs go, and lone surrogates become U+FFFD."""
    if _SURROGATE.search(text):
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text.replace("\x00", "")


def decode_text(data: bytes, name: str, *, form: str = "plain text") -> str:
    """Storable NFC text with \\n line ends, whichever encoding the file was saved in."""
    for signature, kind in _SIGNATURES:
        if signature.match(data):
            raise InputError(
                f"This is {kind}, not plain text. Save or export it as {form} and use that file.",
                file=name,
            )
    text = _decode(data, name).lstrip("\ufeff").rstrip("\x00\x1a")
    sample = text[:_SAMPLE]
    if len(_CONTROLS.findall(sample)) > max(4, len(sample) // 50):
        raise InputError("This is a binary file, not text. Save it as UTF-8 text.", file=name)
    if _LFS_POINTER.match(sample):
        raise InputError(
            "This is a Git LFS pointer, not the file itself. Run `git lfs pull` and try again.",
            file=name,
        )
    text = _TERMINAL_COLOUR.sub("", storable(text))
    return composed(re.sub(r"\r\r?\n?", _line_ends, text))


def composed(text: str) -> str:
    """The text in NFC, so that an accent is the same however it was typed."""
    if text.isascii():
        return text
    # Normalising is quadratic in a run of combining marks, so very long runs go piece by piece.
    return "".join(unicodedata.normalize("NFC", piece) for piece in _LONG_MARK_RUN.split(text))


def decode_book(data: bytes, name: str) -> str:
    """A book's text, or a refusal that says what the file is instead."""
    check_book_size(len(data), name)
    text = decode_text(data, name, form="Markdown")
    if not _VISIBLE.search(text):
        raise InputError(
            "This book is empty. Check that the run wrote its book to this file.", file=name
        )
    if _WEB_PAGE.match(text[:_SAMPLE]):
        raise InputError(
            "This is a saved web page (HTML), not a book. Download the Markdown itself "
            "(on GitHub, the Raw button) and use that file.",
            file=name,
        )
    return text


def check_book_size(size: int, name: str) -> None:
    if size > MAX_BOOK_BYTES:
        raise InputError(
            f"This book is too large: {size:,} bytes, over the limit of "
            f"{describe_size(MAX_BOOK_BYTES)} a book. Remove embedded images or data dumps.",
            file=name,
        )


def without_fence(text: str) -> str:
    """Data copied from a chat or a README, with the code fence around it blanked out."""
    opening = re.match(r"\s*```\w*(?=\n)", text)
    if opening and text.rstrip().endswith("\n```"):
        return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")
    return text


def describe_size(size: int) -> str:
    if size >= MEGABYTE:
        return f"{size / MEGABYTE:,.1f}".removesuffix(".0") + " MB"
    return f"{size / 1024:.0f} KB" if size >= 1024 else f"{size} bytes"


def _line_ends(match: re.Match[str]) -> str:
    # \r\r\n is one line end that Windows translated twice; \r\r is two.
    return "\n\n" if match[0] == "\r\r" else "\n"


def _decode(data: bytes, name: str) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if unmarked := _unmarked_utf16(data):
        return data.decode(unmarked, "replace")
    text = data.removeprefix(codecs.BOM_UTF8).decode("utf-8", "surrogateescape")
    if not _SURROGATE.search(text):
        return text
    stray = len(text) - len(text.encode("utf-8", "ignore").decode())
    well_formed = len(text) - len(text.encode("ascii", "ignore")) - stray
    if well_formed >= stray:
        # UTF-8 with a few bytes pasted in from elsewhere, or cut off mid-character.
        return text.translate(_WINDOWS_1252)
    return data.decode(_legacy_encoding(data, name), "replace")


def _unmarked_utf16(data: bytes) -> str:
    """Spaces and line ends put a zero in every other byte, in any script."""
    sample = data[:_SAMPLE].rstrip(b"\x00")
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(2, len(sample) // 50) and max(even, odd) > 4 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return ""


def _legacy_encoding(data: bytes, name: str) -> str:
    """Windows-1252, unless whole words are made of high bytes, as in other scripts."""
    lines = [line for line in data.splitlines() if not line.isascii()]
    sample = b"\n".join(lines[:400])[:_SAMPLE]
    high = len(sample) - len(sample.decode("ascii", "ignore"))
    in_words = sum(len(run) for run in _HIGH_BYTE_RUN.findall(sample) if len(set(run)) > 2)
    if in_words < 12 or in_words * 2 < high or b"\x00" in sample:
        return "cp1252"
    from charset_normalizer import from_bytes  # slow to import and seldom needed

    guess = from_bytes(sample, cp_isolation=list(_OTHER_SCRIPTS)).best()
    # A guess that does not read like any language would silently garble the text.
    if guess is None or guess.coherence < _COHERENT:
        raise InputError("The text's encoding was not recognised. Save it as UTF-8.", file=name)
    return guess.encoding
