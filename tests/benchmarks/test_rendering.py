"""No book takes much longer to render than ordinary Markdown. Nothing here uses a stored render."""

import time

from leaderboard.core.markdown.rendering import lay_out, render_markdown
from tests.support.costly_books import COSTLY_UNITS, filled
from tests.support.site import ROOT

SMALL, LARGE = 49_000, 490_000
# The manual has about as much markup for its size as the plainer real books.
ORDINARY = "\n".join(path.read_text() for path in sorted((ROOT / "docs").glob("*.md")))


def cpu_seconds(text):
    spans = [(at, at + 80) for at in range(0, len(text) - 80, 2000)]
    started = time.process_time()
    render_markdown(text, spans)
    return time.process_time() - started


def against_ordinary(text, rounds):
    ordinary = filled(ORDINARY, len(text))
    pairs = [(cpu_seconds(text), cpu_seconds(ordinary)) for _ in range(rounds)]
    costly, usual = map(min, zip(*pairs, strict=True))
    return costly / usual


def diluted(unit, share, size):
    costly = filled(unit, int(size * share)) + "\n\n"
    return costly + filled("plain words " * 400 + "\n\n", size - len(costly))


def largest_formatted_share(unit):
    """A book just within its budget is parsed and then highlighted, so it may cost the most."""
    low, high = 0, 1
    if lay_out(filled(unit, SMALL)):
        return high
    for _ in range(6):
        middle = (low + high) / 2
        low, high = (middle, high) if lay_out(diluted(unit, middle, SMALL)) else (low, middle)
    return low


def test_the_worst_book(target):
    assert lay_out(filled(ORDINARY, LARGE))
    # Time every kind once, then the five slowest with more care.
    slowest = sorted(
        (cpu_seconds(diluted(unit, share, SMALL)), kind, share)
        for kind, unit in COSTLY_UNITS.items()
        for share in {1, largest_formatted_share(unit)}
    )[-5:]
    for size, rounds in ((SMALL, 5), (LARGE, 2)):
        ratio, kind, share = max(
            (against_ordinary(diluted(COSTLY_UNITS[kind], share, size), rounds), kind, share)
            for _, kind, share in slowest
        )
        name = f"the worst book of {size // 1000} KB, render time against ordinary Markdown"
        target(name, ratio, at_most=5, note=f"{share:.0%} {kind}")
    brackets = ("[" * 4800 + "\n\n") * 102
    name = "a book of open brackets, render time against ordinary Markdown"
    target(name, against_ordinary(brackets, 2), at_most=5, note=f"{cpu_seconds(brackets):.2f} s")
