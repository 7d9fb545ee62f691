"""`claimboard pack_sources`, which opens no database."""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryFile

from judging.core.errors import InputError
from judging.core.formats.text import decode_text, describe_size
from judging.core.humanize import counted
from judging.core.source_packs.gather import Gatherer
from judging.core.source_packs.pack_file import MAX_PACK_BYTES, SUFFIX, write_pack
from leaderboard.core.uploads.documents.conversion import Conversion
from leaderboard.core.uploads.documents.word import word_to_markdown

_NAMES_SHOWN = 10


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    gatherer = Gatherer(
        options.exclude, options.keep, options.commits, options.output.resolve(), _to_text
    )
    try:
        _check_replaceable(options.output)
        with TemporaryFile() as pack:
            summary = write_pack(gatherer.sources(options.paths), pack)
            pack.seek(0)
            with options.output.open("wb") as output:
                shutil.copyfileobj(pack, output)
    except (InputError, OSError) as error:
        cause = (
            f"{error.filename or options.output}: {error.strerror}."
            if isinstance(error, OSError)
            else error
        )
        _report_left_out(gatherer, options.verbose)
        print(cause, file=sys.stderr)
        return 1
    _report_left_out(gatherer, options.verbose)
    counts = ", ".join(
        counted(gatherer.packed[kind], kind) for kind in ("file", "commit", "change")
    )
    print(f"Packed {counts} ({describe_size(summary.text_bytes)} of text) into {options.output}")
    print(f"Digest: {summary.digest}")
    return 0


def _check_replaceable(output: Path) -> None:
    if output.is_file() and output.stat().st_size and not output.name.endswith(SUFFIX):
        cause = f"This file is not a source pack. Choose a new name, or one that ends in {SUFFIX}."
        raise InputError(cause, file=str(output))


def _to_text(data: bytes, name: str) -> str:
    if name.lower().endswith(".docx"):
        return word_to_markdown(data, Conversion(name))
    return decode_text(data, name)


def _report_left_out(gatherer: Gatherer, verbose: bool) -> None:
    for reason, names in gatherer.left_out.items():
        print(f"Left out ({reason}):")
        shown = names if verbose else names[:_NAMES_SHOWN]
        for name in shown:
            print(" ", name if name.isprintable() else ascii(name))
        if more := len(names) - len(shown):
            print(f"  and {more:,} more; --verbose lists them")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number, 0 or more")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="claimboard pack_sources",
        description="Pack the code, history, schemas and documents that a book's statements are "
        f"checked against, up to {describe_size(MAX_PACK_BYTES)} of text.",
    )
    add = parser.add_argument
    add("paths", type=Path, nargs="+", metavar="PATH", help="a file, folder or git repository")
    add(
        "--output",
        type=Path,
        default=f"sources{SUFFIX}",
        metavar="FILE",
        help="default: %(default)s",
    )
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="GLOB",
        help="leave out these files or folders, and their history; can be repeated",
    )
    add(
        "--keep",
        action="append",
        default=[],
        metavar="GLOB",
        help="pack these although they look like secrets; can be repeated",
    )
    add("--commits", type=_count, metavar="N", help="only the newest N commits; default: all")
    add("--verbose", action="store_true", help="list everything that is left out")
    return parser
