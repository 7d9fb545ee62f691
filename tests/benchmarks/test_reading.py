"""Below the limits, reading and rendering an upload take time and memory linear in its size."""

import io
import time
import tracemalloc
from contextlib import suppress

import pytest

from judging.core.errors import InputError
from judging.core.formats.tables import read_table
from judging.core.formats.text import MAX_BOOK_BYTES, MEGABYTE, decode_book
from leaderboard.core.markdown.rendering import render_markdown, render_source
from leaderboard.core.uploads.metadata import MAX_METADATA_BYTES, read_metadata
from portal.submissions.upload.parse import read_upload
from tests.support.packing import tarred, zipped

GROWTH = 8
# Linear work grows 8 times and quadratic work 64 times; the bound leaves room for noise.
BOUND = 2 * GROWTH
PROSE = """## Kilns

The **café's** thermostat, see `kiln.py` and [the log](https://example.org/log), reads low.

| batch | grams |
|---|---|
| glaze | 1,250 |

- Saturday pickups are booked on *Friday*.

"""
BOOKS = {f"book_r{run}.md": f"Run {run}.".encode() for run in (1, 2, 3)}


def repeated(unit, size):
    return unit * (size // len(unit))


def read_book(data):
    return decode_book(data, "book.md")


def understand(archive):
    with read_upload([("entry", io.BytesIO(archive))], 3) as upload:
        return sum(len(chunk) for part in upload.trajectories for chunk in part.chunks())


def book(unit):
    return read_book, MAX_BOOK_BYTES, lambda size: repeated(unit, size)


def rendering(unit, render=render_markdown, largest=400_000):
    """Markdown is parsed up to 500,000 characters; a longer book is shown as it was typed."""

    def with_quotes(text):
        return render(text, [(at, at + 80) for at in range(0, len(text) - 80, 2000)])

    return with_quotes, largest, lambda size: repeated(unit, size)


def members(pack):
    return understand, 992, lambda n: pack(BOOKS | {f"logs/{i}.jsonl": b"{}" for i in range(n)})


# Each case: the work, its largest size, and how to make an input of a size.
CASES = {
    "a UTF-8 book": book(PROSE.encode()),
    "a UTF-16 book with CRLF": book(PROSE.replace("\n", "\r\n").encode("utf-16-le")),
    "a Windows-1252 book": book(PROSE.encode("cp1252")),
    "a book of combining marks": book("\u0301\u0316".encode()),
    "metadata with many keys": (
        lambda data: read_metadata(data, "metadata.yaml"),
        MAX_METADATA_BYTES // 16,
        lambda keys: b"".join(b"key%d: value\n" % n for n in range(keys)),
    ),
    "a table": (
        lambda data: read_table(data, "labels.csv", required=["book", "claim"]),
        40_000,
        lambda rows: b"book,claim\n" + b'b1,"K-1, again"\n' * rows,
    ),
    "a zip of many files": members(zipped),
    "a tar.gz of many files": members(tarred),
    "rendering prose": rendering(PROSE),
    "rendering as typed": rendering(PROSE, render_source, MAX_BOOK_BYTES),
    "rendering one long paragraph": rendering("a *b* [c] `d` "),
    "rendering unclosed marks": rendering("[*_`<" * 900 + "\n\n"),
    "rendering nested quotes": rendering("> - "),
}


def cpu_seconds(work, given):
    started, rounds = time.process_time(), 0
    while (spent := time.process_time() - started) < 0.2:
        work(given)
        rounds += 1
    return spent / rounds


def peak_bytes(work, given):
    tracemalloc.start()
    work(given)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("case", CASES)
def test_eight_times_the_input(case, target):
    work, largest, make = CASES[case]
    small, large = make(largest // GROWTH), make(largest)
    work(small)
    seconds, peak = cpu_seconds(work, large), peak_bytes(work, large)
    time_growth, memory_growth = seconds / cpu_seconds(work, small), peak / peak_bytes(work, small)
    target(f"{case}, time at 8× the size", time_growth, at_most=BOUND, note=f"{seconds:.2f} s")
    note = f"{peak / MEGABYTE:.1f} MB"
    target(f"{case}, memory at 8× the size", memory_growth, at_most=BOUND, note=note)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_memory_does_not_grow_with_what_an_archive_unpacks_to(pack, target):
    def attempt(archive):
        with suppress(InputError):
            understand(archive)

    small, full, over = (
        peak_bytes(attempt, pack(BOOKS | {"logs/all.jsonl": bytes(size * MEGABYTE)}))
        for size in (24, 192, 256)
    )
    name = f"a {pack.__name__} upload"
    note = f"{full / MEGABYTE:.1f} MB"
    target(f"{name}, memory at 192 MB against 24 MB", full / small, at_most=1.5, note=note)
    target(f"{name}, memory to refuse 256 MB against that", over / small, at_most=1.5)
