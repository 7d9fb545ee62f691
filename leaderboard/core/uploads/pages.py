"""Whether several files are runs or the pages of one book, and the order of pages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from html import unescape
from urllib.parse import unquote

from judging.core.errors import InputError
from judging.core.formats.text import MAX_BOOK_BYTES, composed, decode
from judging.core.humanize import counted, listed
from leaderboard.core.uploads.runs import (
    BOOK_SUFFIXES,
    CONVERTED_SUFFIXES,
    is_named_book,
    natural_key,
    run_named_by,
    without_run_mark,
)

RUNS, PAGES = "runs", "pages"
HOW_TO_JOIN = "If they are the pages of one book, set files_are to pages (--files-are pages)."
HOW_TO_CHOOSE = "Set files_are to runs or pages (--files-are runs, or --files-are pages)."
Read = Callable[[str], bytes]

_NOTION_ID = re.compile(r" [0-9a-f]{32}$")
_CONFLUENCE_PAGE = re.compile(r"(^|[_/])\d{5,}\.html$")
_PART_OF_A_BOOK = re.compile(r"(?<![a-z])(page|chapter|ch|part|section)[\s_-]*\d")
_FIRST_PAGES = ("index", "_index", "readme", "summary", "home")
_NOT_A_PAGE = re.compile(
    r"(prompts?|prompt_files|trajectory|trajectories|transcripts)/.*|metadata\..*|system\.txt"
    r"|((system|user)[_-]?)?(prompt|trajectory|transcript)([_-]?(r|run)?\d+)?\.\w+"
)
_LINK = re.compile(r"""\]\(<?([^\]\n#]{1,600}?\.\w{2,8})[>)#]|href=["']([^"'#]{1,600})""")


def is_text(path: str) -> bool:
    return path.lower().endswith((*BOOK_SUFFIXES, *CONVERTED_SUFFIXES))


def is_page(path: str) -> bool:
    """In a folder of pages, README.md and "Prompt design.md" are pages too."""
    within_run = re.sub(r"^(run|r)[\s_-]*\d+/", "", path.lower())
    return is_text(path) and not _NOT_A_PAGE.fullmatch(within_run)


def title_of(path: str) -> str:
    """The file's name without its ending, or the id that Notion adds."""
    return _NOTION_ID.sub("", posixpath.splitext(posixpath.basename(path))[0])


def system_name_from(paths: Iterable[str]) -> str:
    """A name that all the books' files share, such as Acme for Acme_run2.docx; or else ""."""
    titles = (without_run_mark(title_of(path)).replace("_", " ") for path in paths)
    names = {" ".join(title.replace("()", "").split()).strip(" -") for title in titles}
    name = names.pop() if len(names) == 1 else ""
    return "" if name.lower() in (*_FIRST_PAGES, "book") or name.isdigit() else name[:100]


def are_named_as_runs(paths: Sequence[str]) -> bool:
    """Such as run1/a.md and run2/b.md, or "report.docx" and "report (2).docx"."""
    titles = [title_of(path).lower() for path in paths]
    marks = {run_named_by(path) for path in paths} - {None}
    if len(paths) in (1, len(marks)):
        return True
    if any(_PART_OF_A_BOOK.search(title) for title in titles):
        return False
    unnumbered = {re.sub(r"[\W\d_]", "", title) for title in titles}
    return (len(unnumbered) == 1 and not _are_in_one_site(paths)) or all(map(is_named_book, paths))


def _are_in_one_site(paths: Sequence[str]) -> bool:
    """Pages can have like names too: Notion's "Week 1", or an index.html in each folder."""
    if all(_NOTION_ID.search(posixpath.splitext(path)[0]) for path in paths):
        return True
    is_nested = len({path.count("/") for path in paths}) > 1
    return is_nested and all(title_of(path).lower() in _FIRST_PAGES for path in paths)


def exported(paths: Sequence[str]) -> set[str]:
    """The pages of a Notion or Confluence export, which their names show, if it has several."""
    from_notion = [path for path in paths if _NOTION_ID.search(posixpath.splitext(path)[0])]
    if len(from_notion) > 1 and not are_named_as_runs(from_notion):
        return set(from_notion)
    has_index = any(posixpath.basename(path) == "index.html" for path in paths)
    return set(filter(_CONFLUENCE_PAGE.search, paths)) if has_index else set()


def seem_to_be_pages(paths: Sequence[str], read: Read) -> bool:
    """Whether anything speaks against reading each of these files as a run."""
    if are_named_as_runs(paths):
        return False
    titles = [title_of(path).lower() for path in paths]
    return (
        any(title in _FIRST_PAGES or _PART_OF_A_BOOK.search(title) for title in titles)
        or any(path.lower().endswith(CONVERTED_SUFFIXES) for path in paths)
        or any(set(_links(path, read)) & (set(paths) - {path}) for path in paths)
    )


def runs_or_pages(paths: Sequence[str]) -> InputError:
    return InputError(
        f"These files could be separate runs, or the pages of one book: {listed(sorted(paths))}. "
        f"{HOW_TO_CHOOSE}",
        place="files_are",
    )


def by_run(paths: Sequence[str]) -> dict[int | None, list[str]]:
    """Pages by the run that their top folder names, such as run2/. None is for the others."""
    runs = defaultdict(list)
    for path in paths:
        folder, slash, _ = path.partition("/")
        is_run = slash and not _NOTION_ID.search(folder)
        runs[run_named_by(f"{folder}/_") if is_run else None].append(path)
    return runs


def books_of(paths: Sequence[str], run_count: int, read: Read) -> list[list[str]]:
    """Each run's pages, in order."""
    runs = by_run(paths) if run_count > 1 else {1: list(paths)}
    if not paths:
        raise InputError("No pages were found. Pages are Markdown, text, Word or HTML files.")
    if runs.keys() - {None} != set(range(1, run_count + 1)):
        found = counted(len(runs.keys() - {None}) or 1, "book")
        raise InputError(
            f"These pages make {found}, but {run_count} are needed, one for each run. Put each "
            f"run's pages in a folder or zip named run1 to run{run_count}, and send them together."
        )
    return [in_order(runs[run], read) for run in range(1, run_count + 1)]


def in_order(paths: Sequence[str], read: Read) -> list[str]:
    """A page comes before the pages under it, and an index or README is first in its folder.

    The others are in the order of that page's links if it links to them all, or else by name.
    """
    places = {path: _place(path) for path in paths}
    below: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for path, place in places.items():
        if place:
            below[place[:-1]].append(path)
    ranks: dict[tuple[str, ...], int] = {}
    for path in sorted(paths):
        if children := below.get(places[path]):
            links = {link: rank for rank, link in enumerate(dict.fromkeys(_links(path, read)))}
            if all(child in links for child in children):
                ranks |= {places[child]: links[child] for child in children}

    def key(path: str) -> tuple[list[tuple[float, list[str]]], bool, str]:
        steps = (places[path][: depth + 1] for depth in range(len(places[path])))
        order = [(ranks.get(step, float("inf")), natural_key(step[-1])) for step in steps]
        return order, title_of(path).lower() in ("summary", "home"), path

    return sorted(paths, key=key)


def describe_order(paths: Sequence[str]) -> str:
    numbered = ", ".join(f"{number}. {path}" for number, path in enumerate(paths, 1))
    return f"{len(paths):,} pages were joined as one book, in this order: {numbered}."


def _place(path: str) -> tuple[str, ...]:
    """Where a page is in the tree of pages. An index has the place of its folder."""
    folders = [_NOTION_ID.sub("", folder) for folder in path.lower().split("/")[:-1]]
    title = title_of(path).lower()
    is_index = title in _FIRST_PAGES and not _NOTION_ID.search(posixpath.splitext(path)[0])
    return tuple(folders if is_index else [*folders, title])


def _links(path: str, read: Read) -> list[str]:
    """The paths that a page links to. They are only compared with those of the upload."""
    text = ""
    with suppress(InputError):  # reading the page itself reports it
        text = "" if path.lower().endswith(".docx") else decode(read(path)[:MAX_BOOK_BYTES])[0]
    targets = (unquote(unescape(plain or quoted)) for plain, quoted in _LINK.findall(text))
    folder = posixpath.dirname(path)
    return [posixpath.normpath(posixpath.join(folder, composed(each))) for each in targets]
