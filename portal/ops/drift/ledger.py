"""Differences between a benchmark's ledger and its data. They cannot be rebuilt."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from uuid import UUID

from judging.models import Benchmark
from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.chain import check_chain
from leaderboard.core.ledger.signing import sign_head
from leaderboard.ledger import facts, record
from leaderboard.ledger.recorder import Recorder, has_texts
from leaderboard.models import Entry


def in_ledgers(checked: Counter[str]) -> Iterator[str]:
    for benchmark in record.released_benchmarks():
        try:
            lines = [row.as_line(is_open=True) for row in benchmark.ledger_lines.iterator()]
        except ValueError:
            yield f"{benchmark}: a line of its ledger cannot be read."
            continue
        if not lines:
            continue  # it is from an earlier release, and a worker will start it
        checked["ledger lines"] += len(lines)
        problems = list(check_chain(lines, sign_head(benchmark.slug, lines[-1], [])))
        yield from (f"{benchmark}, ledger {each.place}: {each.cause}" for each in problems)
        if not problems:
            yield from (f"{benchmark}: {difference}" for difference in _in_facts(benchmark))


def _in_facts(benchmark: Benchmark) -> list[str]:
    """The site may be running, so whatever gets a new line during the check is left out."""
    ledger = Recorder(benchmark)  # it is never saved
    later = benchmark.ledger_lines.filter(number__gt=ledger.last.number if ledger.last else 0)
    found = list(_differences(ledger))
    changed = set(later.values_list("entry_id", flat=True))
    return [difference for entry_id, difference in found if entry_id not in changed]


def _differences(ledger: Recorder) -> Iterator[tuple[UUID | None, str]]:
    benchmark = ledger.benchmark
    recorded = set(benchmark.ledger_lines.values_list("entry_id", flat=True))
    ledger.load(recorded)
    stored = {None, *benchmark.registrations.values_list("pk", flat=True)}
    for entry in benchmark.entries.order_by("created_at"):
        stored.add(entry.pk)
        yield from ((entry.pk, each) for each in _altered_rulings(ledger, entry))
    for entry_id in recorded - stored:
        number = ledger.lines(entry_id)[0].number
        yield entry_id, f"ledger line {number} is about a submission that is gone."
    ledger.present_state()
    for row in ledger.new:
        words = row.as_line(is_open=False).words()
        about = f" (submission {row.entry_id.hex[:8]})" if row.entry_id else ""
        yield row.entry_id, f"the data says what the ledger does not: {words}{about}"


def _altered_rulings(ledger: Recorder, entry: Entry) -> Iterator[str]:
    for board in facts.scored_boards(entry):
        stored = defaultdict(list)
        for fact in facts.Cells(entry, board).rulings():
            stored[fact.content].append(fact.texts or {})
        for line in ledger.counting(entry, board.claim_set.version, board.judge_id):
            if isinstance(said := line.content, kinds.Ruled) and not (
                stored[said] and has_texts(line, stored[said].pop(0))
            ):
                yield f"the ruling in ledger line {line.number} was altered or removed."
