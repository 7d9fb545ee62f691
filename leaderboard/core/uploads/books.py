"""One book from one file or several pages, each in Markdown, Word or HTML."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.text import (
    MEGABYTE,
    SAVED_PAGE,
    check_book_size,
    decode_book,
    decode_text,
    describe_size,
    tidied,
)
from judging.core.formats.warnings import reporting_warnings
from leaderboard.core.uploads.documents.conversion import Conversion
from leaderboard.core.uploads.runs import is_convertible

MAX_DOCUMENT_BYTES = 50 * MEGABYTE  # with its images
_GITHUB_PAGE = re.compile(
    r"""<link[^<>]{0,300}github\.githubassets\.com|· GitHub</title>|name=.route-controller"""
    r"""|og:site_name.\s+content=.Git(Hub|Lab)\b|saved from url=\(\d+\)https://(gist\.)?github\.com/"""
)
_CHARSET = re.compile(rb"""<meta\s[^<>]{0,200}?charset\s{0,9}=[\s"']{0,9}([\w-]{1,30})""", re.I)


@dataclass(frozen=True)
class BookText:
    """`data` is what is stored and hashed: the file itself, or the Markdown that was made."""

    data: bytes
    text: str
    is_converted: bool = False


def read_book(data: bytes, name: str) -> BookText:
    """The book in a file of any accepted kind. What a conversion leaves out is a warning."""
    if is_convertible(name):
        return read_pages([(name, data)], name)
    return BookText(data, decode_book(data, name))


def read_pages(pages: Iterable[tuple[str, bytes]], name: str) -> BookText:
    """Named files as one book, in the order given. Only a blank line is put between them."""
    conversion, texts, size = Conversion(), [], 0
    problems: list[Problem] = []
    for conversion.name, data in pages:
        conversion.count()  # past a limit, each later page would only repeat the message
        with collecting(problems):
            texts.append(_page(data, conversion).strip("\n"))
            size += len(texts[-1].encode())
        check_book_size(size, name)
    if problems:
        raise InputError(problems)
    if not any(text.strip() for text in texts):
        kind = "a saved web page (HTML)" if name.lower().endswith(("html", "htm")) else "a book"
        cause = "Text in images is not read, and scripts are not run."
        raise InputError(f"This is {kind} with no text. {cause} Send the text itself.", file=name)
    data = ("\n\n".join(filter(None, texts)) + "\n").encode()
    return BookText(data, decode_book(data, name), is_converted=True)


def check_file_size(size: int, name: str) -> None:
    """Call before a book's file is loaded."""
    if not is_convertible(name):
        check_book_size(size, name)
    elif size > MAX_DOCUMENT_BYTES:
        limit = describe_size(MAX_DOCUMENT_BYTES)
        raise InputError(f"This document is over the limit of {limit}. Remove images.", file=name)


def _page(data: bytes, conversion: Conversion) -> str:
    name = conversion.name
    check_file_size(len(data), name)
    if not is_convertible(name):
        if (text := decode_text(data, name, form="Markdown")).strip():
            with reporting_warnings(None):  # the whole book gets them
                decode_book(data, name)
        return text
    # These are slow to import, and most processes never need them.
    from leaderboard.core.uploads.documents.html_markdown import to_markdown
    from leaderboard.core.uploads.documents.word import word_to_markdown

    if name.lower().endswith(".docx") and not data[:80].lstrip().startswith(b"%PDF-"):
        text = word_to_markdown(data, conversion)
    else:
        conversion.count(markup_bytes=len(data), elements=data.count(b"<") - data.count(b"</"))
        declared = _CHARSET.search(data[:4096])
        html = decode_text(
            data, name, form="Markdown", declared=declared[1].decode() if declared else ""
        )
        if _GITHUB_PAGE.search(html[: MEGABYTE // 4]):
            raise conversion.refuse(SAVED_PAGE)
        text = to_markdown(html, conversion)
    conversion.report()
    return tidied(text)
