"""The ledger as it was when an export's rows were read."""

from collections.abc import Container
from uuid import UUID

from django.db.models import Max

from judging.core.errors import Conflict
from judging.models import Benchmark
from leaderboard.core.export_format.ledger_files import ExportedLedger
from leaderboard.core.ledger import kinds
from leaderboard.ledger.opening import once_published, public_lines
from leaderboard.ledger.site_keys import site_keys
from leaderboard.models import Board, Entry

# An export reads each entry's names, books and votes after its rows. These lines change those.
_CHANGES = [k.kind for k in (kinds.Uploaded, kinds.Corrected, kinds.TakenDown, kinds.Detached)]


class ChangedMeanwhile(Conflict):
    def __init__(self) -> None:
        super().__init__("Something was corrected or hidden during the export. Export again.")


def line_count(benchmark: Benchmark) -> int:
    return benchmark.ledger_lines.aggregate(last=Max("number"))["last"] or 0


class LedgerSnapshot:
    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark, self.count = benchmark, line_count(benchmark)
        self.states = dict(once_published(benchmark).values_list("pk", "state"))

    def exported(self, board: Board, *, sees_claims: bool) -> ExportedLedger | None:
        """None just after an upgrade: a stranger's download must not start the ledger."""
        rows = self.benchmark.ledger_lines.filter(number__lte=self.count).iterator()
        listed = {pk for pk, state in self.states.items() if state == Entry.State.PUBLISHED}
        lines = public_lines(rows, self.states, sees_claims=sees_claims, listed=listed)
        slug = self.benchmark.slug
        return ExportedLedger(slug, board.judge_id, lines, site_keys()) if lines else None

    def require_unchanged(self, entry_ids: Container[UUID]) -> None:
        later = self.benchmark.ledger_lines.filter(number__gt=self.count, kind__in=_CHANGES)
        if self.count and any(pk in entry_ids for pk in later.values_list("entry_id", flat=True)):
            raise ChangedMeanwhile
